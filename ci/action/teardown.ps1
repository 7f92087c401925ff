# Removes what a cancelled run left, and the reference sandbox if this Action set it up.
. "$PSScriptRoot/common.ps1"

& "$env:SBX_BIN/sbx-conform.exe" clean
$code = $LASTEXITCODE
if ($env:SBX_UNINSTALL -eq 'true') {
    & "$env:SBX_BIN/sbx.exe" uninstall
    if ($LASTEXITCODE -ne 0) { $code = $LASTEXITCODE }
}
exit $code

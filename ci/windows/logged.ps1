# logged.ps1 LOG PROGRAM ARGUMENT...: runs a program, keeps its output in LOG too, and exits with
# its code.
. "$PSScriptRoot/../action/common.ps1"
$log, $program = $args[0, 1]
$arguments = @($args | Select-Object -Skip 2)

New-Item -ItemType File -Force $log | Out-Null
& $program @arguments 2>&1 | ForEach-Object { "$_" } | Tee-Object -LiteralPath $log | Write-Host
$code = $LASTEXITCODE
Add-Content -LiteralPath $log "exit code $code"
exit $code

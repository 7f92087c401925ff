# Puts Codex and srt on PATH, at the versions that ci/needs/peers.sh pins.
. "$PSScriptRoot/../action/common.ps1"

$pins = Get-Content -Raw -LiteralPath "$PSScriptRoot/../needs/peers.sh"
$codex, $srt = 'codex', 'srt' | ForEach-Object { [regex]::Match($pins, "${_}_version=(\S+)").Groups[1].Value }
npm install --global "@openai/codex@$codex" "@anthropic-ai/sandbox-runtime@$srt"
exit $LASTEXITCODE

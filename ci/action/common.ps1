# Dot-sourced by each step of the Action, and by the scripts in ci/windows.
Set-StrictMode -Version Latest
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'
# The executables write UTF-8, and their exit codes are read where they are called.
[Console]::OutputEncoding = [Text.UTF8Encoding]::new()
$PSNativeCommandUseErrorActionPreference = $false

function Set-StepOutput([string]$Name, [string]$Value) {
    Add-Content -LiteralPath $env:GITHUB_OUTPUT -Value "$Name=$Value"
}

function Write-Annotation([string]$Message) {
    $escaped = $Message.Replace('%', '%25').Replace("`r", '%0D').Replace("`n", '%0A')
    Write-Host "::error title=sbx-conform::$escaped"
}

# `sbx setup` returns while it still opens the profile for reading. Until that ends, programs there
# cannot start, and permissions change during a run.
function Wait-Setup([string]$Bin) {
    $deadline = (Get-Date).AddMinutes(20)
    while ((& "$Bin/sbx.exe" doctor 2>&1) -match 'still being opened' -and (Get-Date) -lt $deadline) {
        Write-Host 'Waiting for sbx setup to finish.'
        Start-Sleep -Seconds 2
    }
}

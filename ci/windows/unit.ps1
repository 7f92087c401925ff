# Runs every cmocka program in a folder, and fails if one does, or if there is none.
param([Parameter(Mandatory)][string]$Tests, [Parameter(Mandatory)][string]$Logs)
. "$PSScriptRoot/../action/common.ps1"

$programs = @(Get-ChildItem -LiteralPath $Tests -Filter test_*.exe)
if (-not $programs) { throw "There is no test_*.exe in $Tests." }
$failed = $false
foreach ($program in $programs) {
    Write-Host "::group::$($program.BaseName)"
    & "$PSScriptRoot/logged.ps1" "$Logs/$($program.BaseName).log" $program.FullName
    Write-Host '::endgroup::'
    if ($LASTEXITCODE -ne 0) {
        Write-Annotation "$($program.Name) failed with exit code $LASTEXITCODE."
        $failed = $true
    }
}
exit [int]$failed

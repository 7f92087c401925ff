# Compares two outputs of snapshot.ps1, and fails on anything that is new or has changed.
param([Parameter(Mandatory)][string]$Before, [Parameter(Mandatory)][string]$After)
. "$PSScriptRoot/../action/common.ps1"

function Read-State([string]$Path) {
    $state = @{}
    foreach ($line in Get-Content -LiteralPath $Path) {
        $thing, $value = $line -split "`t", 2
        $state[$thing] = $value
    }
    if (-not $state.Count) { throw "$Path is empty." }
    $state
}

$old = Read-State $Before
$new = Read-State $After
$left = @(foreach ($thing in $new.Keys | Sort-Object) {
    if (-not $old.ContainsKey($thing)) {
        # Other programs add files to a profile; ours would show as a "file".
        if ($thing -notlike 'permissions *') { "new: $thing" }
    } elseif ($old[$thing] -cne $new[$thing]) {
        "changed: $thing, from $($old[$thing]) to $($new[$thing])"
    }
})
if ($left) {
    Write-Annotation "Left on the machine:`n$($left -join "`n")"
    exit 1
}
Write-Host "Nothing is left: $($new.Count) things compared."
exit 0

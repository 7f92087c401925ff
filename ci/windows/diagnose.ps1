# Keeps what it takes to debug a run on a machine that is thrown away. It copies no state file of
# a sandbox, since one holds passwords, and no variable.
param([Parameter(Mandatory)][string]$Out)
. "$PSScriptRoot/../action/common.ps1"
$ErrorActionPreference = 'Continue'
$Out = (New-Item -ItemType Directory -Force $Out).FullName

function Get-Events([string]$Log, [int[]]$Ids) {
    Get-WinEvent -FilterHashtable @{ LogName = $Log; Id = $Ids } -MaxEvents 200 |
        Format-List TimeCreated, Id, ProviderName, Message
}

$topics = [ordered]@{
    system    = { systeminfo; Get-Volume | Format-Table; Get-Service seclogon, BFE, mpssvc | Format-Table }
    token     = { & "$env:SystemRoot/System32/whoami.exe" /all }
    accounts  = { Get-LocalUser | Format-List *; Get-LocalGroup | ForEach-Object { net localgroup $_.Name } }
    rights    = { secedit /export /areas USER_RIGHTS /cfg "$Out/rights.inf" }
    firewall  = { Get-NetFirewallProfile; Get-NetFirewallRule -Action Block | Format-List * }
    wfp       = { netsh wfp show filters "file=$Out/wfp-filters.xml"; netsh wfp show netevents "file=$Out/wfp-events.xml" }
    network   = { ipconfig /all }
    processes = { tasklist /v }
    folders   = { icacls $PWD; icacls $env:USERPROFILE; icacls "$env:ProgramData\sbx*" /t /c }
    logons    = { Get-Events Security 4625, 4648, 4720, 4726 }
    crashes   = { Get-Events Application 1000, 1001, 1002 }
    popups    = { Get-Events System 26 }
    defender  = { Get-MpThreatDetection }
}
foreach ($topic in $topics.GetEnumerator()) {
    $file = "$Out/$($topic.Key).txt"
    try { & $topic.Value *>&1 | Out-File -LiteralPath $file -Width 300 }
    catch { Add-Content -LiteralPath $file "$_" }
}
exit 0

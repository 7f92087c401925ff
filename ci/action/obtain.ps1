# Finds or downloads the executables, and gives their folder as the output `bin`.
. "$PSScriptRoot/common.ps1"
trap { Write-Annotation $_; exit 2 }

# The release that this copy of the Action belongs to, whether it was pinned by tag or by commit.
function Get-Version {
    $project = Get-Content -Raw -LiteralPath "$PSScriptRoot/../../CMakeLists.txt"
    [regex]::Match($project, 'project\(sbx-conform VERSION (\S+)').Groups[1].Value
}

function Save-Release([string]$Folder) {
    $version = Get-Version
    $name = "sbx-conform-$version-windows-x64.zip"
    $release = "$env:GITHUB_SERVER_URL/$env:INPUT_REPOSITORY/releases/download/v$version"
    foreach ($file in $name, "$name.sha256") {
        try {
            Invoke-WebRequest "$release/$file" -OutFile "$Folder/$file"
        } catch {
            throw "Cannot download $release/${file}: $($_.Exception.Message) " +
                'Use a released tag of the Action, or set the input "executables".'
        }
    }
    $published = -split (Get-Content -Raw -LiteralPath "$Folder/$name.sha256") | Select-Object -First 1
    if ((Get-FileHash -Algorithm SHA256 -LiteralPath "$Folder/$name").Hash -ne $published) {
        throw "$release/$name does not match its published SHA-256."
    }
    "$Folder/$name"
}

if ($env:RUNNER_OS -ne 'Windows') {
    throw 'sbx-conform tests Windows sandboxes: use "runs-on: windows-latest".'
}
$work = (New-Item -ItemType Directory "$env:RUNNER_TEMP/sbx-conform-$(New-Guid)").FullName
$source = if ($env:INPUT_EXECUTABLES) { $env:INPUT_EXECUTABLES } else { Save-Release $work }
if (-not (Test-Path -LiteralPath $source)) {
    throw "The input `"executables`" names $source, which does not exist."
}
if (Test-Path -LiteralPath $source -PathType Leaf) {
    Expand-Archive -LiteralPath $source -DestinationPath $work
    $source = $work
}
$found = @(Get-ChildItem -LiteralPath $source -Recurse -Depth 2 -File -Filter sbx-conform.exe)
if ($found.Count -ne 1) {
    throw "Expected one sbx-conform.exe in $source, and found $($found.Count)."
}
Set-StepOutput bin $found[0].DirectoryName
exit 0

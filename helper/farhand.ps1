# Runs the C# files beside this script. See docs/helper-protocol.md in dsh-farhand.
# Every start waits while PowerShell parses this file, so what only some starts need is in other scripts.
param(
  [ValidateSet('resident', 'stdio')] [string] $Mode = 'resident',
  [int] $IdleSeconds = 900,
  [switch] $NoCache
)
$ErrorActionPreference = 'Stop'
$cached = $failure = $null
$isLoaded = $false

if (-not $NoCache) {
  try {
    # Each version has a folder of its own, so the name need only tell of a source that was edited or uploaded again.
    # The folder's listing has sizes and times, where opening each file would have the antivirus look at it.
    $stamp = 0L
    foreach ($file in [IO.DirectoryInfo]::new($PSScriptRoot).GetFiles('*.cs')) { $stamp += $file.LastWriteTimeUtc.Ticks % 1000000000000000 + $file.Length }
    $cached = "$PSScriptRoot\farhand-$($PSVersionTable.PSVersion)-$stamp.dll"
    # .NET Framework remembers a load that failed, and would not find the file once it has been compiled.
    if ([IO.File]::Exists($cached)) { [void][Reflection.Assembly]::LoadFrom($cached); [void][Farhand.Program]; $isLoaded = $true }
  } catch { }
}
if (-not $isLoaded) { $failure = & "$PSScriptRoot\compile.ps1" $cached }

if (-not $failure) {
  try {
    [Farhand.Program]::Run($Mode, $PSScriptRoot, $IdleSeconds, [string]$PSVersionTable.PSVersion)
    # A thread stuck inside a hung app must not keep the process alive.
    [Environment]::Exit(0)
  } catch {
    $failure = 'start', $_.Exception.GetBaseException().Message
  }
}
& "$PSScriptRoot\report.ps1" $Mode $failure[0] $failure[1]
exit 1

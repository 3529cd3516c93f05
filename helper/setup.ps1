# Runs over SSH, in session 0. Starts the helper in the user's own session, or removes it from the machine.
# It prints one marked line and trusts no translated text.
param(
  [ValidateSet('start', 'uninstall')][string]$Action,
  # The helper that the client could not reach, if ready.json named one.
  [string]$StaleInstance,
  [int]$TimeoutSeconds,
  [switch]$Elevated
)
$ErrorActionPreference = 'Stop'
$system = Join-Path $env:SystemRoot 'System32'
$readyFile = Join-Path $PSScriptRoot 'ready.json'
$errorFile = Join-Path $PSScriptRoot 'error.json'
$deadline = (Get-Date).AddSeconds($TimeoutSeconds)

function Write-Outcome([string]$outcome, [string]$detail) {
  $json = ConvertTo-Json -Compress @{ outcome = $outcome; detail = $detail }
  # The console's code page is unknown, so nothing but ASCII is printed.
  'FARHAND ' + (($json.ToCharArray() | ForEach-Object { if ([int]$_ -lt 127) { $_ } else { '\u{0:x4}' -f [int]$_ } }) -join '')
}

function Invoke-Schtasks {
  $ErrorActionPreference = 'Continue'
  (& (Join-Path $system 'schtasks.exe') @args 2>&1 | ForEach-Object { "$_" }) -join "`n"
}

function Read-File([string]$path) {
  try { (Get-Content -LiteralPath $path -Encoding UTF8) -join '' } catch { '' }
}

# The helper that runs from a folder. A process younger than ready.json only inherited its id.
function Get-Helper([string]$folder) {
  try {
    $file = Get-Item -LiteralPath (Join-Path $folder 'ready.json')
    Get-Process -Id (ConvertFrom-Json (Read-File $file.FullName)).processId |
      Where-Object { $_.Name -match '^(powershell|pwsh)$' -and $_.StartTime -le $file.LastWriteTime }
  } catch { }
}

# A folder is ours when it is named after a content hash and holds our script; the user may keep other things beside them.
function Get-Versions {
  Get-ChildItem -LiteralPath (Split-Path $PSScriptRoot) -Directory |
    Where-Object { $_.Name -match '^helper-[0-9a-f]{16}(-elevated)?$' -and (Test-Path -LiteralPath (Join-Path $_.FullName 'setup.ps1')) }
}

# The script goes last, so that a folder which could be removed only in part is still known as ours.
function Remove-Version([string]$folder) {
  Get-ChildItem -LiteralPath $folder -Force | Where-Object { $_.Name -ne 'setup.ps1' } | Remove-Item -Recurse -Force
  Remove-Item -LiteralPath $folder -Recurse -Force
}

function Remove-OldVersions {
  $current = (Split-Path $PSScriptRoot -Leaf) -replace '-elevated$'
  $others = @(Get-Versions | Where-Object { $_.Name -notlike "$current*" })
  $others | Where-Object { $_.LastWriteTime -lt (Get-Date).AddHours(-1) -and -not (Get-Helper $_.FullName) } |
    ForEach-Object { try { Remove-Version $_.FullName } catch { } }
  # restart.cmd removes nothing, so while one is left the next start must come here again.
  if ($others | Where-Object { Test-Path -LiteralPath $_.FullName }) { Remove-KeptTask }
}

function Get-KeptTask { Join-Path $PSScriptRoot "$(Get-TaskName $PSScriptRoot).task" }
function Remove-KeptTask { Remove-Item -LiteralPath (Get-KeptTask) -ErrorAction SilentlyContinue }

function Get-TaskName([string]$folder) {
  "Farhand-$($env:USERNAME -replace '\W', '_')-$(Split-Path (Split-Path $folder) -Leaf)-$(Split-Path $folder -Leaf)"
}

function Wait-Announcement([int]$milliseconds) {
  $until = (Get-Date).AddMilliseconds($milliseconds)
  do {
    # Failing to read a file 80 times a second would take the processor from the helper.
    if ([IO.File]::Exists($readyFile) -and ($text = Read-File $readyFile)) { return Write-Outcome 'ready' $text }
    if ([IO.File]::Exists($errorFile) -and ($text = Read-File $errorFile)) { return Write-Outcome 'helper-failed' $text }
    Start-Sleep -Milliseconds 25
  } while ((Get-Date) -lt $until)
}

function Write-TaskXml([string]$path, [string]$command, [string]$arguments) {
  $sid = [Security.Principal.WindowsIdentity]::GetCurrent().User.Value
  $level = if ($Elevated) { 'HighestAvailable' } else { 'LeastPrivilege' }
  $command, $arguments, $folder = $command, $arguments, $env:USERPROFILE | ForEach-Object { [Security.SecurityElement]::Escape($_) }
  [IO.File]::WriteAllText($path, @"
<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>Starts the Farhand helper once. It has no trigger and is safe to delete.</Description></RegistrationInfo>
  <Principals>
    <Principal id="User"><UserId>$sid</UserId><LogonType>InteractiveToken</LogonType><RunLevel>$level</RunLevel></Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>Parallel</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>4</Priority>
  </Settings>
  <Actions Context="User">
    <Exec><Command>$command</Command><Arguments>$arguments</Arguments><WorkingDirectory>$folder</WorkingDirectory></Exec>
  </Actions>
</Task>
"@, [Text.Encoding]::Unicode)
}

# Gives no outcome when the task's program ended without a word.
function Start-ByTask([string]$command, [string]$arguments) {
  $name = Get-TaskName $PSScriptRoot
  # If this script is killed, the helper finds the task by this file's name and deletes it.
  $xmlFile = Join-Path $PSScriptRoot "$name.xml"
  try {
    Write-TaskXml $xmlFile $command $arguments
    $said = Invoke-Schtasks /Create /F /TN $name /XML $xmlFile
    if ($LASTEXITCODE -eq 0) { $said = Invoke-Schtasks /Run /TN $name }
    if ($LASTEXITCODE -ne 0) { return Write-Outcome 'task-refused' $said }
    $started = Get-Date
    while ((Get-Date) -lt $deadline) {
      if ($outcome = Wait-Announcement 1500) { return $outcome }
      # Last results: 267009 running, 267045 queued, 267011 never ran; the negative ones mean that there is no logon.
      $state = Invoke-Schtasks /Query /TN $name /V /FO CSV /NH
      $neverRan = $state -match '"267011"'
      if ($state -match '"(-2147023651|-2147216608|-2147020576)"' -or ($neverRan -and (Get-Date) -gt $started.AddSeconds(10))) {
        return Write-Outcome 'nobody-logged-on'
      }
      if (-not $neverRan -and $state -notmatch '"(267009|267045)"') { return Wait-Announcement 1500 }
    }
    Write-Outcome 'timeout'
  } finally {
    $null = Invoke-Schtasks /Delete /F /TN $name
    # A definition that has worked is kept for restart.cmd.
    Remove-KeptTask
    if ([IO.File]::Exists($readyFile)) { try { [IO.File]::Move($xmlFile, (Get-KeptTask)) } catch { } }
    Remove-Item -LiteralPath $xmlFile -ErrorAction SilentlyContinue
  }
}

function Start-Helper {
  $announced = Read-File $readyFile
  $running = Get-Helper $PSScriptRoot
  if ($running -and -not ($StaleInstance -and $announced.Contains($StaleInstance))) { return Write-Outcome 'ready' $announced }
  Remove-Item -LiteralPath $readyFile, $errorFile -ErrorAction SilentlyContinue
  if ($running) {
    # A working helper writes ready.json again. A frozen one would keep any other from starting.
    if ($outcome = Wait-Announcement 8000) { return $outcome }
    Stop-Process -InputObject $running -Force
  }
  $powershell = Join-Path $system 'WindowsPowerShell\v1.0\powershell.exe'
  $arguments = "-NoProfile -NonInteractive -InputFormat None -ExecutionPolicy Bypass -File `"$(Join-Path $PSScriptRoot 'farhand.ps1')`" -Mode resident"
  # A headless console shows no window, but not every build of Windows has one that works.
  if ($outcome = Start-ByTask (Join-Path $system 'conhost.exe') "--headless $powershell $arguments") { return $outcome }
  if ($outcome = Start-ByTask $powershell "-WindowStyle Hidden $arguments") { return $outcome }
  Write-Outcome 'exited'
}

if ($Action -eq 'uninstall') {
  foreach ($folder in Get-Versions) {
    Get-Helper $folder.FullName | Stop-Process -Force -PassThru | Wait-Process -Timeout 10 -ErrorAction SilentlyContinue
    $null = Invoke-Schtasks /Delete /F /TN (Get-TaskName $folder.FullName)
    # A helper that is just leaving still holds its assembly open.
    for ($try = 1; Test-Path -LiteralPath $folder.FullName; $try++) {
      try { Remove-Version $folder.FullName } catch { if ($try -ge 25) { throw }; Start-Sleep -Milliseconds 200 }
    }
  }
  return Write-Outcome 'removed'
}

if ($ExecutionContext.SessionState.LanguageMode -ne 'FullLanguage') { return Write-Outcome 'constrained' }
# Clients that arrive together take turns, and all but the first find the helper running.
while (-not $lock) {
  try { $lock = [IO.File]::Open((Join-Path $PSScriptRoot 'start.lock'), 'OpenOrCreate', 'ReadWrite', 'None') }
  catch [IO.IOException] {
    if ((Get-Date) -gt $deadline) { return Write-Outcome 'timeout' }
    Start-Sleep -Milliseconds 100
  }
}
try { Start-Helper; Remove-OldVersions } finally { $lock.Dispose() }

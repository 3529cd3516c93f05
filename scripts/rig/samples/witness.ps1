# What the PowerShell samples with a provider share: the log, and the answers to a test's files beside it.
$ErrorActionPreference = 'Stop'

function Write-Event([hashtable] $Entry) {
  [IO.File]::AppendAllText($Log, (ConvertTo-Json $Entry -Compress -Depth 4) + "`n")
}

# Runs the script in LOG.run, then logs what the sample's Get-State gives.
function Send-State {
  if (-not [IO.File]::Exists("$Log.ask")) { return }
  [IO.File]::Delete("$Log.ask")
  if ([IO.File]::Exists("$Log.run")) {
    $script = [IO.File]::ReadAllText("$Log.run")
    [IO.File]::Delete("$Log.run")
    try { Invoke-Expression $script | Out-Null } catch { Write-Event @{ event = 'error'; control = 'script'; message = "$_" } }
  }
  Write-Event (@{ event = 'state'; control = 'window'; pid = $PID } + (Get-State))
}

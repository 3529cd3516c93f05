# Runs one script for the powershell operation, with UTF-8 output and an exit code that shows failure.
param([string] $FarhandScript)
$OutputEncoding = New-Object Text.UTF8Encoding $false
[Console]::OutputEncoding = $OutputEncoding
$ProgressPreference = 'SilentlyContinue'
# The helper closes the input once this process is in its job, so that no child can start outside it.
[void][Console]::In.ReadToEnd()
$global:LASTEXITCODE = 0
& $FarhandScript
if ($?) { exit $LASTEXITCODE }
if ($LASTEXITCODE) { exit $LASTEXITCODE }
exit 1

# Tells the client why the helper did not start.
# Uses only what Constrained Language Mode allows, because it has to report that mode.
param([string] $Mode, [string] $Reason, [string] $Detail)
$ProgressPreference = 'SilentlyContinue'

$json = ConvertTo-Json @{ reason = $Reason; detail = $Detail } -Compress
# -split and [int][char] leave pure ASCII, which reads the same in every code page.
$json = -join ($json -split '' | Where-Object { $_.Length } | ForEach-Object {
  if ([int][char]$_ -gt 126) { '\u{0:x4}' -f [int][char]$_ } else { $_ }
})
if ($Mode -eq 'stdio' -and $Reason -eq 'constrained-language') {
  # Console is off limits in that mode, and Write-Error would wrap the line.
  $env:FARHAND_ERROR = $json
  cmd.exe /d /c '>&2 echo FARHAND_ERROR %FARHAND_ERROR%'
} elseif ($Mode -eq 'stdio') {
  [Console]::Error.WriteLine("FARHAND_ERROR $json")
} else {
  Set-Content -LiteralPath "$PSScriptRoot\error.tmp" -Value $json -Encoding Ascii
  Remove-Item -LiteralPath "$PSScriptRoot\error.json" -ErrorAction SilentlyContinue
  Rename-Item -LiteralPath "$PSScriptRoot\error.tmp" -NewName 'error.json'
}

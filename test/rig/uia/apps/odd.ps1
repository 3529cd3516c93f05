# Elements whose automation peers misbehave. `Add-Odd NAME QUIRK` adds one.
$wpf = 'PresentationFramework', 'PresentationCore', 'WindowsBase', 'UIAutomationProvider', 'UIAutomationTypes', 'System.Xaml'
$references = ($wpf | ForEach-Object { "$PSHOME\$_.dll" }) + 'System.Collections', 'System.Threading.Thread', 'System.ComponentModel.Primitives'
# Compiling takes seconds, so the first start keeps the result for the others.
$library = "$(Split-Path $Log)\odd-$((Get-FileHash "$PSScriptRoot\Odd.cs").Hash).dll"
if (-not (Test-Path $library)) {
  Add-Type -LiteralPath "$PSScriptRoot\Odd.cs" -ReferencedAssemblies $references -OutputAssembly "$Log.dll"
  Move-Item "$Log.dll" $library
}
Add-Type -LiteralPath $library
[Odd]::Log = $Log

function Add-Odd([string] $Name, [string] $Quirk, $Parent = $named.panel) {
  $odd = [Odd] @{ Caption = $Name; Quirk = $Quirk; MinHeight = 1 }
  [void]$Parent.Children.Add($odd)
  $odd
}

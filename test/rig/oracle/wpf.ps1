# Shows one WPF control at a time, between a field that has the focus and a Save button.
using namespace System.Windows
param([string] $Log)
. "$PSScriptRoot\stage.ps1"
Add-Type -AssemblyName PresentationCore, PresentationFramework, System.Data

$window = [Window] @{ Title = 'Stage'; Left = 100; Top = 100; Width = 420; Height = 360 }
$window.Tag = [string[]] (1..2000).ForEach({ "Row $_" })

# $Scene is XAML with an element named `it`. It may bind to the columns of $record, and to all the rows as `DataView`.
function Show-Scene($Scene, $Events, $Value) {
  $table = [Data.DataTable]::new()
  $null = $table.Columns.Add('Text'), $table.Columns.Add('Number', [double]), $table.Columns.Add('Flag', [bool]), $table.Columns.Add('Date', [datetime])
  $null = $table.Rows.Add('Bolt', 10, $false, '2024-03-05'), $table.Rows.Add('Nut', 20, $false, '2024-03-06')
  $script:rows = $table.DefaultView
  $script:record = $rows[0]
  $panel = [Windows.Markup.XamlReader]::Parse(@"
<StackPanel xmlns="http://schemas.microsoft.com/winfx/2006/xaml/presentation" Margin="8">
  <TextBox Name="note" /><Button Name="save" Content="Save" Margin="0,4" />$Scene
</StackPanel>
"@)
  $panel.DataContext = $record
  foreach ($match in [regex]::Matches("$Scene Name=`"note`" Name=`"save`"", '\sName="(\w+)"')) {
    Set-Variable $match.Groups[1].Value $panel.FindName($match.Groups[1].Value) -Scope Script
  }
  $save.add_Click({ Save-Outcome })
  $window.Content = $panel
  $window.UpdateLayout()
  $window.Dispatcher.Invoke([action] {}, 'Loaded')
  $note.Focus()
  Reset-Outcome $Value
  Watch-Events "`$note.LostFocus $Events"
}

function Get-Visuals($Visual) {
  $Visual
  for ($i = 0; $i -lt [Windows.Media.VisualTreeHelper]::GetChildrenCount($Visual); $i++) { Get-Visuals ([Windows.Media.VisualTreeHelper]::GetChild($Visual, $i)) }
}

# The middle of an element, or of the last one in sight that has that text, name or type.
function Get-Point($Place) {
  $window.UpdateLayout()
  $element = if ($Place -isnot [string]) { $Place } else {
    @([PresentationSource]::CurrentSources | Where-Object RootVisual | ForEach-Object { Get-Visuals $_.RootVisual }).Where({
      $_.IsVisible -and ($_.Name -eq $Place -or $_.GetType().Name -eq $Place -or $_ -is [Windows.Controls.TextBlock] -and $_.Text -eq $Place)
    })[-1]
  }
  $middle = $element.PointToScreen([Point]::new($element.ActualWidth / 2, $element.ActualHeight / 2))
  @{ x = [int]$middle.X; y = [int]$middle.Y }
}

function Get-WindowId { [Windows.Interop.WindowInteropHelper]::new($window).Handle.ToInt64() }

$timer = [Windows.Threading.DispatcherTimer] @{ Interval = [TimeSpan]::FromMilliseconds(15) }
$timer.add_Tick({ Send-State })
$window.add_Loaded({ $timer.Start() })
[void][Application]::new().Run($window)

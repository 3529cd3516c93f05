# A WPF window that shows a XAML file, and logs what its named elements receive, as sample.c does.
param([string] $Log, [string] $Title, [int] $X, [int] $Y, [string] $Xaml = "$PSScriptRoot\order.xaml")
. "$PSScriptRoot\witness.ps1"
Add-Type -AssemblyName PresentationFramework

$markup = [IO.File]::ReadAllText($Xaml)
$window = [Windows.Markup.XamlReader]::Parse($markup)
$window.Title = $Title
$window.Left = $X
$window.Top = $Y
$named = @{}
foreach ($match in [regex]::Matches($markup, '\sName="(\w+)"')) { $named[$match.Groups[1].Value] = $window.FindName($match.Groups[1].Value) }

function Get-Value($Element) {
  switch ($Element) {
    { $_ -is [Windows.Controls.PasswordBox] } { return $_.Password }
    { $_ -is [Windows.Controls.Primitives.ToggleButton] } { return $_.IsChecked }
    { $_ -is [Windows.Controls.Primitives.RangeBase] } { return $_.Value }
    { $_ -is [Windows.Controls.ListBox] } { return $_.SelectedItems -join ',' }
    { $_ -is [Windows.Controls.Primitives.Selector] } { return $_.SelectedIndex }
    { $_ -is [Windows.Controls.Expander] -or $_ -is [Windows.Controls.TreeViewItem] } { return $_.IsExpanded }
    { $_ -is [Windows.Controls.ScrollViewer] } { return "$($_.HorizontalOffset),$($_.VerticalOffset)" }
    default { return $_.Text }
  }
}

function Get-State {
  $values = @{}
  $rects = @{}
  foreach ($name in $named.Keys) {
    $element = $named[$name]
    $values[$name] = Get-Value $element
    if (-not $element.IsVisible) { continue }
    $corner = $element.PointToScreen([Windows.Point]::new(0, 0))
    $rects[$name] = @{ x = [int]$corner.X; y = [int]$corner.Y; width = [int]$element.ActualWidth; height = [int]$element.ActualHeight }
  }
  @{
    windowId = [Windows.Interop.WindowInteropHelper]::new($window).Handle.ToInt64(); values = $values; rects = $rects
    foreground = $window.IsActive; focus = [string][Windows.Input.FocusManager]::GetFocusedElement($window).Name
  }
}

# What the form would save. A bound field reaches it only when the focus leaves that field.
$record = [Dynamic.ExpandoObject]::new()
foreach ($match in [regex]::Matches($markup, 'Text="\{Binding (\w+)\}"')) { $record.($match.Groups[1].Value) = '' }
$window.DataContext = $record

$clicked = [Windows.RoutedEventHandler] {
  $source = $_.OriginalSource
  $saved = @{}
  foreach ($field in $record) { $saved[$field.Key] = $field.Value }
  if (-not $source.TemplatedParent -or $source.Name -in $named.Keys) {
    Write-Event @{ event = 'click'; control = $source.Name; record = $saved }
  }
}
$window.AddHandler([Windows.Controls.Primitives.ButtonBase]::ClickEvent, $clicked)
$window.AddHandler([Windows.Controls.MenuItem]::ClickEvent, $clicked)
$window.add_PreviewMouseRightButtonDown({ Write-Event @{ event = 'mouse'; control = $_.Source.Name; action = 'rightDown' } })

# Dot-sourced, so that it sees the variables above.
$code = [IO.Path]::ChangeExtension($Xaml, '.ps1')
if ([IO.File]::Exists($code)) { . $code }

$timer = [Windows.Threading.DispatcherTimer] @{ Interval = [TimeSpan]::FromMilliseconds(50) }
$timer.add_Tick({ Send-State })
$window.add_ContentRendered({ $timer.Start() })
[void][Windows.Application]::new().Run($window)
Write-Event @{ event = 'closed'; control = 'window' }

# A WinForms form that writes the same log as sample.c.
param([string] $Log, [string] $Title, [int] $X, [int] $Y)
$ErrorActionPreference = 'Stop'
Add-Type -AssemblyName System.Windows.Forms

function Write-Event([hashtable] $Entry) {
  [IO.File]::AppendAllText($Log, (ConvertTo-Json $Entry -Compress -Depth 4) + "`n")
}

function Get-Value($Control) {
  if ($Control -is [Windows.Forms.CheckBox]) { $Control.Checked } else { $Control.Text }
}

$form = [Windows.Forms.Form] @{ Name = 'window'; Text = $Title; StartPosition = 'Manual'; Left = $X; Top = $Y; Width = 340; Height = 330 }

function Add-Control([string] $Type, [string] $Name, [int] $Top, [hashtable] $Properties, [string] $Label) {
  if ($Label) { $form.Controls.Add([Windows.Forms.Label] @{ Text = $Label; Left = 10; Top = $Top + 3; Width = 75 }) }
  $control = New-Object "Windows.Forms.$Type" -Property (@{ Name = $Name; Left = 90; Top = $Top; Width = 220 } + $Properties)
  $changed = { Write-Event @{ event = 'change'; control = $this.Name; value = Get-Value $this } }
  switch ($Type) {
    'Button' { $control.add_Click({ Write-Event @{ event = 'click'; control = $this.Name } }) }
    'CheckBox' { $control.add_CheckedChanged($changed) }
    'ComboBox' { $control.Items.AddRange(@('Red', 'Green', 'Blue')); $control.SelectedIndex = 0; $control.add_SelectedIndexChanged($changed) }
    'TextBox' { $control.add_TextChanged($changed) }
  }
  $form.Controls.Add($control)
}

Add-Control TextBox name 10 @{} 'Name'
Add-Control TextBox password 40 @{ UseSystemPasswordChar = $true } 'Password'
Add-Control TextBox notes 70 @{ Multiline = $true; Height = 50; ScrollBars = 'Vertical' } 'Notes'
Add-Control ComboBox colour 130 @{ DropDownStyle = 'DropDownList' } 'Colour'
Add-Control CheckBox subscribe 160 @{ Text = 'Subscribe' }
Add-Control Button submit 190 @{ Text = 'Submit' }
Add-Control Button dialog 220 @{ Text = 'Open dialog' }
Add-Control Label status 255 @{ Text = 'Ready' }

$form.Controls['submit'].add_Click({ $form.Controls['status'].Text = 'Submitted: ' + $form.Controls['name'].Text })
$form.Controls['dialog'].add_Click({
  $answer = [Windows.Forms.MessageBox]::Show($form, 'Are you sure?', 'Confirm', 'OKCancel')
  Write-Event @{ event = $(if ($answer -eq 'OK') { 'dialogOk' } else { 'dialogCancel' }); control = 'dialog' }
})

$timer = [Windows.Forms.Timer] @{ Interval = 50; Enabled = $true }
$timer.add_Tick({
  if (-not [IO.File]::Exists("$Log.ask")) { return }
  [IO.File]::Delete("$Log.ask")
  $values = @{}
  $rects = @{}
  foreach ($control in @($form) + @($form.Controls | Where-Object Name)) {
    $bounds = if ($control.Parent) { $form.RectangleToScreen($control.Bounds) } else { $control.Bounds }
    $values[$control.Name] = Get-Value $control
    $rects[$control.Name] = @{ x = $bounds.X; y = $bounds.Y; width = $bounds.Width; height = $bounds.Height }
  }
  $cursor = [Windows.Forms.Cursor]::Position
  Write-Event @{
    event = 'state'; control = 'window'; pid = $PID; windowId = $form.Handle.ToInt64(); values = $values; rects = $rects
    foreground = [Windows.Forms.Form]::ActiveForm -eq $form; focus = $form.ActiveControl.Name; cursor = @{ x = $cursor.X; y = $cursor.Y }
  }
})

[Windows.Forms.Application]::Run($form)
Write-Event @{ event = 'closed'; control = 'window' }

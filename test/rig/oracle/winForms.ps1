# Shows one Windows Forms control at a time, between a field that has the focus and a Save button.
using namespace System.Drawing
using namespace System.Windows.Forms
param([string] $Log)
. "$PSScriptRoot\stage.ps1"
Add-Type -AssemblyName System.Windows.Forms, System.Drawing, System.Data
[Application]::SetUnhandledExceptionMode('CatchException')
[Application]::add_ThreadException({ $handlers.Add("threw $($_.Exception.Message)") })

$form = [Form] @{ Text = 'Stage'; StartPosition = 'Manual'; Left = 100; Top = 100; Width = 420; Height = 360 }

function Add-Control($Type, $Properties = @{}, $Parent = $form) {
  $control = New-Object "Windows.Forms.$Type" -Property @{ Left = 10; Top = 70; Width = 240 }
  foreach ($key in $Properties.Keys) { $control.$key = $Properties[$key] }
  $Parent.Controls.Add($control)
  $control
}

# The control under test, with the automation id `it`.
function New-It($Type, $Properties = @{}, $Parent = $form) { $script:it = Add-Control $Type ($Properties + @{ Name = 'it' }) $Parent }

# Binds a property of $it to a record, which then has it as `$record[0].Field`.
function Set-Binding($Property, $Start) {
  $table = [Data.DataTable]::new()
  $null = $table.Columns.Add('Field', $Start.GetType()), $table.Rows.Add($Start)
  $script:record = $table.DefaultView
  $it.DataBindings.Add($Property, $record, 'Field')
}

function Show-Scene($Scene, $Events, $Value) {
  # A grid cannot be disposed of while it refuses its editor's text.
  if ($it -is [DataGridView]) { $null = $it.CancelEdit(), $it.EndEdit() }
  $form.ActiveControl = $null
  foreach ($old in @($form.Controls)) { $old.Dispose() }
  $script:note = Add-Control TextBox @{ Name = 'note'; Top = 35; Width = 100 }
  $script:save = Add-Control Button @{ Text = 'Save'; Left = 300; Top = 35; Width = 80 }
  $save.add_Click({ Save-Outcome })
  Invoke-Expression $Scene
  $form.ActiveControl = $note
  Reset-Outcome $Value
  Watch-Events "`$note.Validated $Events"
}

# The middle of a control, of a strip's item, or of a rectangle in $it. Two numbers are a point in $it.
function Get-Point($Place) {
  $owner, $box = if ($Place -is [Control]) { $Place, $Place.ClientRectangle }
    elseif ($Place -is [ToolStripItem]) { $Place.Owner, $Place.Bounds }
    elseif ($Place -is [array]) { $it, [Rectangle]::new($Place[0], $Place[1], 0, 0) }
    else { $it, $Place }
  $box = $owner.RectangleToScreen($box)
  @{ x = $box.X + ($box.Width -shr 1); y = $box.Y + ($box.Height -shr 1) }
}

function Get-WindowId { $form.Handle.ToInt64() }

$timer = [Windows.Forms.Timer] @{ Interval = 15; Enabled = $true }
$timer.add_Tick({ Send-State })
[Application]::Run($form)

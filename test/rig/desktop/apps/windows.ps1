# Two Windows Forms windows side by side: files to drag from one to the other, and two ways to go to the tray.
param([string] $Log)
. "$PSScriptRoot\..\..\..\..\scripts\rig\samples\witness.ps1"
Add-Type -AssemblyName System.Windows.Forms, System.Drawing

function New-Window($Title, $Left) {
  [Windows.Forms.Form] @{ Text = $Title; StartPosition = 'Manual'; Left = $Left; Top = 100; Width = 300; Height = 300 }
}
function Add-Control($Window, $Type, $Properties) {
  $control = New-Object "Windows.Forms.$Type" -Property $Properties
  $Window.Controls.Add($control)
  $control
}

$desk = New-Window Desk 100
$null = Add-Control $desk Label @{ Text = 'Filter'; Top = 220; Left = 150 }
$files = Add-Control $desk ListBox @{ Name = 'files'; SelectionMode = 'One' }
$files.Items.AddRange(@('a.txt', 'b.txt'))
$files.add_MouseDown({ $files.DoDragDrop($files.Items[$files.IndexFromPoint($_.Location)], 'Copy') })
(Add-Control $desk Button @{ Text = 'To tray'; Top = 110 }).add_Click({ $desk.Hide() })
(Add-Control $desk Button @{ Text = 'Off the taskbar'; Top = 140; Width = 120 }).add_Click({ $desk.Hide(); $desk.ShowInTaskbar = $false })
$status = Add-Control $desk Label @{ Text = 'Idle'; Top = 180 }
(Add-Control $desk Button @{ Text = 'Start'; Top = 110; Left = 150 }).add_Click({ $status.Text = 'Running' })

$archive = New-Window Archive 500
$null = Add-Control $archive Label @{ Text = 'Kept'; Height = 20 }
$kept = Add-Control $archive ListBox @{ Top = 24; AllowDrop = $true }
$kept.add_DragEnter({ $_.Effect = 'Copy' })
$kept.add_DragDrop({ $kept.Items.Add($_.Data.GetData([string])) })
$archive.Show()

function Get-State { @{ windowId = $desk.Handle.ToInt64(); visible = $desk.Visible; kept = @($kept.Items) } }

$timer = [Windows.Forms.Timer] @{ Interval = 50; Enabled = $true }
$timer.add_Tick({ Send-State })
[Windows.Forms.Application]::Run($desk)

# Controls as installers and small tools arrange them, where the plain reading of each says too little.
using namespace System.Drawing
using namespace System.Windows.Forms
param([string] $Log)
. "$PSScriptRoot\..\..\..\..\scripts\rig\samples\witness.ps1"
Add-Type -AssemblyName System.Windows.Forms, System.Drawing

$form = [Form] @{ Text = 'Setup'; StartPosition = 'Manual'; Left = 100; Top = 100; Width = 640; Height = 420 }
function Add-Control($Type, $Properties, $X, $Y, $Width, $Height, $Parent = $form) {
  $control = New-Object "Windows.Forms.$Type" -Property $Properties
  $control.SetBounds($X, $Y, $Width, $Height)
  $Parent.Controls.Add($control)
  $control
}

# It has no CheckBoxes style, and keeps its ticks as state images.
$parts = Add-Control TreeView @{ StateImageList = [ImageList]::new() } 10 50 200 100
1..4 | ForEach-Object { $parts.StateImageList.Images.Add([Bitmap]::new(16, 16)) }
$image = 0
foreach ($name in 'Manual', 'Toolbar', 'Languages', 'Core') { $parts.Nodes.Add($name).StateImageIndex = $image++ }
$parts.add_KeyDown({ if ($_.KeyCode -eq 'Space') { $parts.SelectedNode.StateImageIndex = 1 - $parts.SelectedNode.StateImageIndex } })

$tasks = Add-Control ListView @{ View = 'Details'; FullRowSelect = $true } 220 50 380 100
$null = '', 'Task', 'Due' | ForEach-Object { $tasks.Columns.Add($_, 100) }
$null = 'Milk', 'Eggs', 'Tea' | ForEach-Object { $tasks.Items.Add([ListViewItem]::new([string[]] ('', $_, 'Monday'))) }
(Add-Control Button @{ Text = 'Remove' } 220 10 100 28).add_Click({ $tasks.SelectedItems[0].Remove() })

$shortcut = Add-Control CheckBox @{} 10 160 16 20
$null = Add-Control Label @{ Text = 'Desktop shortcut' } 28 162 150 18
(Add-Control ProgressBar @{ Maximum = 30000 } 220 190 380 16).Value = 7500

$people = Add-Control DataGridView @{ EditMode = 'EditOnEnter'; AllowUserToAddRows = $false } 10 220 400 120
$null = $people.Columns.Add('a', 'First'), $people.Columns.Add('b', 'Last'), $people.Rows.Add('a1', 'b1'), $people.Rows.Add('a2', 'b2')

$next = Add-Control Button @{ Text = 'Next >' } 10 10 100 28
$next.add_Click({
  $dialog = [Form] @{ Text = 'Confirm'; Width = 360; Height = 160; StartPosition = 'CenterParent' }
  $dialog.add_Paint({ [TextRenderer]::DrawText($_.Graphics, 'Delete the folder Reports', [Font]::new('Tahoma', 11), [Point]::new(20, 20), 'Black') })
  $null = Add-Control Button @{ Text = 'No'; DialogResult = 'No' } 240 80 80 28 $dialog
  $dialog.ShowDialog($form)
})
$form.ActiveControl = $next

function Get-State {
  @{
    windowId = $form.Handle.ToInt64(); ticks = "$($parts.Nodes.StateImageIndex)"; shortcut = $shortcut.Checked
    tasks = "$($tasks.Items | ForEach-Object { $_.SubItems[1].Text })"; people = "$($people.Rows.Cells.EditedFormattedValue)"
  }
}

$timer = [Timer] @{ Interval = 50; Enabled = $true }
$timer.add_Tick({ Send-State })
[Application]::Run($form)

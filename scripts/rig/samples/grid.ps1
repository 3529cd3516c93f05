# Windows Forms controls that only their providers describe: a DataGridView and a MenuStrip.
param([string] $Log, [string] $Title, [int] $X, [int] $Y, [int] $Rows)
. "$PSScriptRoot\witness.ps1"
Add-Type -AssemblyName System.Windows.Forms

$form = [Windows.Forms.Form] @{ Text = $Title; StartPosition = 'Manual'; Left = $X; Top = $Y; Width = 420; Height = 360 }
$subscribe = [Windows.Forms.CheckBox] @{ Text = 'Subscribe'; Left = 10; Top = 30 }
$link = [Windows.Forms.LinkLabel] @{ Text = 'Terms'; Left = 150; Top = 34 }
$link.add_LinkClicked({ Write-Event @{ event = 'click'; control = 'terms' } })

$grid = [Windows.Forms.DataGridView] @{ AccessibleName = 'Stock'; Left = 10; Top = 60; Width = 380; Height = 240; AllowUserToAddRows = $false }
foreach ($column in 'Item', 'Count') { [void]$grid.Columns.Add($column, $column) }
foreach ($number in 1..$Rows) { [void]$grid.Rows.Add("Item $number", "$($number * 2)") }

$menu = [Windows.Forms.MenuStrip]::new()
$menu.Items.Add('About').add_Click({
  Write-Event @{ event = 'click'; control = 'about' }
  [void][Windows.Forms.MessageBox]::Show($form, 'Version 1', 'About this app')
  Write-Event @{ event = 'dialogOk'; control = 'about' }
})
$form.Controls.AddRange(@($subscribe, $link, $grid, $menu))

function Get-State {
  @{
    windowId = $form.Handle.ToInt64(); rects = @{}; foreground = [Windows.Forms.Form]::ActiveForm -eq $form
    values = @{ subscribe = $subscribe.Checked; firstCount = $grid[1, 0].Value; sortedBy = $grid.SortedColumn.Name }
  }
}

$timer = [Windows.Forms.Timer] @{ Interval = 50; Enabled = $true }
$timer.add_Tick({ Send-State })
[Windows.Forms.Application]::Run($form)

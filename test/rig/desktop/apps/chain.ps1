# A form whose dialog is followed by a message, at once or after some work. The last message follows the form itself.
param([string] $Log)
. "$PSScriptRoot\..\..\..\..\scripts\rig\samples\witness.ps1"
Add-Type -AssemblyName System.Windows.Forms

$main = [Windows.Forms.Form] @{ Text = 'Chain' }
function Add-Button($Text, $Top, $WorkMs) {
  $button = [Windows.Forms.Button] @{ Text = $Text; Top = $Top; Tag = $WorkMs }
  $button.add_Click({
    $dialog = [Windows.Forms.Form] @{ Text = 'Details' }
    $dialog.Controls.Add([Windows.Forms.Button] @{ Text = 'Store'; DialogResult = 'OK' })
    $null = $dialog.ShowDialog($main)
    $dialog.Dispose()
    [Threading.Thread]::Sleep($this.Tag)
    $null = [Windows.Forms.MessageBox]::Show($main, 'The disk is full.', 'Not stored')
  })
  $main.Controls.Add($button)
}
Add-Button 'At once' 0 0
Add-Button 'After work' 40 400
$main.Controls.Add([Windows.Forms.Button] @{ Text = 'Leave'; Top = 80; DialogResult = 'OK' })

function Get-State { @{ windowId = $main.Handle.ToInt64() } }

$timer = [Windows.Forms.Timer] @{ Interval = 50; Enabled = $true }
$timer.add_Tick({ Send-State })
$null = $main.ShowDialog()
$timer.Stop()
$main.Dispose()
[Threading.Thread]::Sleep(200)
$null = [Windows.Forms.MessageBox]::Show('Keep the changes?', 'Last question')

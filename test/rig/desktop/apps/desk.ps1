# A Windows Forms app that, as many do, takes its input through masks, bindings and handlers.
param([string] $Log, [int] $Rows)
. "$PSScriptRoot\..\..\..\..\scripts\rig\samples\witness.ps1"
Add-Type -AssemblyName System.Windows.Forms, System.Drawing, System.Data

$form = [Windows.Forms.Form] @{ Text = 'Desk'; StartPosition = 'Manual'; Left = 100; Top = 100; Width = 760; Height = 560 }
function Add-Control($Type, $Properties, $X, $Y, $Width = 150, $Height = 20, $Parent = $form) {
  $control = New-Object "Windows.Forms.$Type" -Property $Properties
  $control.SetBounds($X, $Y, $Width, $Height)
  $Parent.Controls.Add($control)
  $control
}
function Add-Field($Name, $Type, $Properties, $Y) {
  $null = Add-Control Label @{ Text = $Name } 10 $Y 70
  Add-Control $Type ($Properties + @{ Name = $Name }) 90 $Y
}
function Write-Click($What) { Write-Event @{ event = 'click'; control = $What } }

# Before the long list, so that a first page gives it an id.
(Add-Control Button @{ Text = 'Next' } 120 420 100 30).add_Click({ Write-Click next })
$null = Add-Field Customer TextBox @{} 10
$phone = Add-Field Phone MaskedTextBox @{ Mask = '(000) 000-0000' } 40
$price = Add-Field Price TextBox @{} 70
$table = [Data.DataTable]::new()
$null = $table.Columns.Add('Price'), $table.Rows.Add('10'), $price.DataBindings.Add('Text', $table, 'Price')
$email = Add-Field Email TextBox @{} 100
$email.add_Leave({ $script:mail = $email.Text })
$age = Add-Field Age TextBox @{} 130
$age.add_KeyPress({ $_.Handled = $_.KeyChar -notmatch '[\d\p{Cc}]' })
$code = Add-Field Code TextBox @{ CharacterCasing = 'Upper' } 160
$serial = Add-Field Serial TextBox @{ MaxLength = 10; Text = '24 characters by the app' } 190
$spinner = Add-Field Level NumericUpDown @{ Value = 7 } 220
$spinner.add_ValueChanged({ $script:level = $spinner.Value })
(Add-Field Filter TextBox @{} 250).add_KeyUp({ $script:filter = $this.Text })

$tree = Add-Control TreeView @{} 260 10 150 100
'Keep', 'Sales', 'Junk' | ForEach-Object { $null = $tree.Nodes.Add($_) }
$tree.add_NodeMouseClick({ if ($_.Button -eq 'Left') { Write-Click "node $($_.Node.Text)" } })
$tree.ContextMenuStrip = [Windows.Forms.ContextMenuStrip]::new()
$null = $tree.ContextMenuStrip.Items.Add('Delete')
$tree.ContextMenuStrip.add_Opening({
  Write-Click "menu for $($tree.GetNodeAt($tree.PointToClient([Windows.Forms.Cursor]::Position)).Text)"
})
$songs = Add-Control ListBox @{} 420 10 150 100
$songs.Items.AddRange(@('One', 'Two'))
if ($Rows) {
  $songs.Items.AddRange([string[]](1..$Rows))
  $references = [Windows.Forms.NativeWindow], [Windows.Forms.Message], [MarshalByRefObject] | ForEach-Object { $_.Assembly.Location }
  Add-Type -ReferencedAssemblies ($references -notmatch 'CoreLib') -IgnoreWarnings -TypeDefinition @'
public class RowCounter : System.Windows.Forms.NativeWindow {
  const int LB_GETTEXT = 0x189;
  public int RowsRead;
  protected override void WndProc(ref System.Windows.Forms.Message message) {
    if (message.Msg == LB_GETTEXT) RowsRead++;
    base.WndProc(ref message);
  }
}
'@
  $counter = [RowCounter]::new()
  $form.add_Shown({ $counter.AssignHandle($songs.Handle) })
}
$songs.add_Click({ Write-Click "song $($songs.SelectedItem)" })
$mails = Add-Control ListView @{ View = 'Details'; FullRowSelect = $true } 580 10 150 100
$null = $mails.Columns.Add('Subject', 120), $mails.Items.Add('Invoice'), $mails.Items.Add('Spam')
$mails.add_DoubleClick({ Write-Click "open $($mails.SelectedItems[0].Text)" })
$notify = Add-Control CheckedListBox @{} 260 120 150 100
$notify.Items.AddRange(@('Post', 'SMS', 'Fax'))
$notify.SetItemChecked(2, $true)
(Add-Control Label @{ Text = 'Open report' } 420 120).add_Click({ Write-Click report })

$grid = Add-Control DataGridView @{ Name = 'lines'; AllowUserToAddRows = $false; RowHeadersVisible = $false; ColumnHeadersVisible = $false } 10 290 300 100
$null = $grid.Columns.Add('a', 'Article'), $grid.Columns.Add('c', 'Count'), $grid.Rows.Add('', '')

# The first lies over the second.
foreach ($name in 'Suppliers', 'Customers') {
  $panel = Add-Control Panel @{} 420 290 200 60
  (Add-Control Button @{ Text = "Add $name" } 10 10 150 28 $panel).add_Click({ Write-Click $this.Text })
}

(Add-Control Button @{ Text = 'Submit' } 10 420 100 30).add_Click({
  Write-Event @{
    event = 'submit'; control = 'submit'; phone = $phone.Text; price = $table.DefaultView[0]['Price']; mail = $script:mail
    age = $age.Text; code = $code.Text; serial = $serial.Text; level = $script:level; filter = $script:filter
    customer = $form.Controls['Customer'].Text; notify = "$($notify.CheckedItems)"; cells = "$($grid[0, 0].Value) $($grid[1, 0].Value)"
  }
})

function Get-State {
  @{ windowId = $form.Handle.ToInt64(); foreground = [Windows.Forms.Form]::ActiveForm -eq $form; rowsRead = $counter.RowsRead }
}

$timer = [Windows.Forms.Timer] @{ Interval = 50; Enabled = $true }
$timer.add_Tick({ Send-State })
[Windows.Forms.Application]::Run($form)

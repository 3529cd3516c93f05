export const CANVAS_HEIGHT = 90

/** The sample form: ASCII that Windows PowerShell 5.1 runs as it is. It logs what it receives and removes its files when closed. */
export const sampleScript = String.raw`param([string] $Title)
$ErrorActionPreference = 'Stop'
Add-Type -AssemblyName System.Windows.Forms
[Windows.Forms.Application]::EnableVisualStyles()
$log = [IO.Path]::ChangeExtension($PSCommandPath, 'log')
function Write-Log([string] $Line) { try { [IO.File]::AppendAllText($log, $Line + [char] 10) } catch { Start-Sleep -Milliseconds 50; [IO.File]::AppendAllText($log, $Line + [char] 10) } }

$form = [Windows.Forms.Form] @{ Text = $Title; StartPosition = 'Manual'; Left = 80; Top = 80; Width = 660; Height = 350; KeyPreview = $true }
function Add-Control([string] $Type, [string] $Name, [int] $Left, [int] $Top, [hashtable] $More, [string] $Label) {
  if ($Label) { $form.Controls.Add([Windows.Forms.Label] @{ Text = $Label; Left = $Left - 80; Top = $Top + 3; Width = 75; Height = 18 }) }
  $control = New-Object "Windows.Forms.$Type" -Property (@{ Name = $Name; Left = $Left; Top = $Top; Width = 220 } + $More)
  $form.Controls.Add($control)
  $control
}
$name = Add-Control TextBox name 90 10 @{} 'Name'
$password = Add-Control TextBox password 90 40 @{ UseSystemPasswordChar = $true } 'Password'
$notes = Add-Control TextBox notes 90 70 @{ Multiline = $true; Height = 70; ScrollBars = 'Vertical' } 'Notes'
$subscribe = Add-Control CheckBox subscribe 90 148 @{ Text = 'Subscribe' }
$submit = Add-Control Button submit 90 180 @{ Text = 'Submit' }
$dialog = Add-Control Button dialog 90 210 @{ Text = 'Open dialog' }
$draft = Add-Control Button draft 90 240 @{ Text = 'Save draft' }
$status = Add-Control Label status 90 275 @{ Text = 'Ready' }
$numbers = Add-Control ListBox numbers 410 10 @{ Height = 70 } 'Numbers'
$stock = Add-Control ListView stock 410 90 @{ Height = 90; View = 'Details' } 'Stock'
$canvas = Add-Control Label canvas 410 190 @{ Text = 'Canvas'; Height = ${CANVAS_HEIGHT}; BackColor = 'SteelBlue'; ForeColor = 'White'; TextAlign = 'MiddleCenter' }

1..30 | ForEach-Object { [void] $numbers.Items.Add("Item $_") }
'Fruit', 'Count' | ForEach-Object { [void] $stock.Columns.Add($_, 90) }
[void] $stock.Items.Add('Apples').SubItems.Add('3')
[void] $stock.Items.Add('Pears').SubItems.Add('5')

$name, $password, $notes | ForEach-Object { $_.add_TextChanged({ Write-Log "$($this.Name)=$($this.Text)" }) }
$subscribe.add_CheckedChanged({ Write-Log "subscribe=$($this.Checked)" })
$numbers.add_SelectedIndexChanged({ Write-Log "numbers=$($this.SelectedItem)" })
$submit.add_Click({ $status.Text = "Hello, $($name.Text)"; $draft.Text = 'Delete entry'; Write-Log 'submit' })
$draft.add_Click({ Write-Log 'draft' })
$dialog.add_Click({ Write-Log "dialog=$([Windows.Forms.MessageBox]::Show($form, 'Are you sure?', 'Confirm', 'OKCancel'))" })
# To the nearest five, because a scaled display rounds each position.
function Format-Point($Mouse) { ($Mouse.X, $Mouse.Y | ForEach-Object { 5 * [int]($_ / 5) }) -join ',' }
$canvas.add_MouseDown({ Write-Log "down $($_.Button) $($_.Clicks)"; Write-Log "down at $(Format-Point $_)" })
$canvas.add_MouseUp({ Write-Log "up at $(Format-Point $_)" })
$form.add_KeyDown({ Write-Log "key $($_.KeyCode) $($_.Modifiers)" })

$script:top = -1
$watch = [Windows.Forms.Timer] @{ Interval = 50; Enabled = $true }
$watch.add_Tick({ if ($script:top -lt 0) { Write-Log 'idle' } elseif ($numbers.TopIndex -gt $script:top) { Write-Log 'scrolled down' }; $script:top = $numbers.TopIndex })
$giveUp = [Windows.Forms.Timer] @{ Interval = 600000; Enabled = $true }
$giveUp.add_Tick({ $form.Close() })

Write-Log 'started'
try { [Windows.Forms.Application]::Run($form) } finally { Remove-Item -LiteralPath $PSCommandPath, $log }
`

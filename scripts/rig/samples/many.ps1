# 500 elements: 250 fields and 250 buttons.
foreach ($number in 1..250) {
  $field = [Windows.Controls.TextBox] @{ Text = "Value $number"; Width = 70 }
  [Windows.Automation.AutomationProperties]::SetName($field, "Field $number")
  [void]$named.panel.Children.Add($field)
  [void]$named.panel.Children.Add([Windows.Controls.Button] @{ Name = "button$number"; Content = "Button $number"; Width = 70 })
}

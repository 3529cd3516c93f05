# A WPF order form whose fields are bound to a record. Save logs that record, which is the app's own account of the job.
param([string] $Title)
$ErrorActionPreference = 'Stop'
Add-Type -AssemblyName PresentationFramework, System.Data
$log = [IO.Path]::ChangeExtension($PSCommandPath, 'log')
function Write-Log([string] $Line) { [IO.File]::AppendAllText($log, $Line + [char] 10) }

$window = [Windows.Markup.XamlReader]::Parse(@'
<Window xmlns="http://schemas.microsoft.com/winfx/2006/xaml/presentation" Left="80" Top="80" Width="320" SizeToContent="Height">
  <StackPanel Margin="12">
    <TextBlock Text="Customer" />
    <TextBox AutomationProperties.Name="Customer" Text="{Binding Customer}" />
    <TextBlock Text="Delivery" />
    <ComboBox AutomationProperties.Name="Delivery" SelectedValuePath="Content" SelectedValue="{Binding Delivery}">
      <ComboBoxItem>Post</ComboBoxItem>
      <ComboBoxItem>Courier</ComboBoxItem>
    </ComboBox>
    <CheckBox Content="Gift" IsChecked="{Binding Gift}" Margin="0,8" />
    <Button Name="save" Content="Save" />
    <TextBlock Name="status" Text="Not saved" />
  </StackPanel>
</Window>
'@)
$orders = New-Object Data.DataTable
$null = $orders.Columns.Add('Customer'), $orders.Columns.Add('Delivery'), $orders.Columns.Add('Gift', [bool])
$null = $orders.Rows.Add('', 'Post', $false)
$window.DataContext = $orders.DefaultView
$window.Title = $Title

$window.FindName('save').add_Click({
  $order = $orders.DefaultView[0]
  Write-Log "saved: $($order['Customer']), by $($order['Delivery']), gift: $($order['Gift'])"
  $window.FindName('status').Text = 'Saved order 1'
})
$window.add_ContentRendered({ Write-Log 'idle' })
Write-Log 'started'
try { $null = $window.ShowDialog() } finally { Remove-Item -LiteralPath $PSCommandPath, $log }

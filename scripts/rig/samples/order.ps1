# The data and handlers of order.xaml. Its list and grid make only the rows that are in sight.
$named.products.ItemsSource = [string[]](1..5000 | ForEach-Object { "Product $_" })

$lines = [Data.DataTable]::new()
foreach ($column in 'Item', 'Quantity') { [void]$lines.Columns.Add($column) }
foreach ($number in 1..1000) { [void]$lines.Rows.Add("Item $number", $number * 2) }
$named.lines.ItemsSource = $lines.DefaultView

$named.submit.add_Click({ $named.status.Text = "Submitted: $($record.Customer)" })

"""A Qt 6 tree and table with hidden columns, and two combo boxes in a group, one of them empty."""
from qt import c, core, kept_alive, new, resize, run, start, string, widgets


def named(widget, name):
    core._ZN7QObject15doSetObjectNameERK7QString(widget, string(name))
    return widget


def strings(*texts):
    """A QStringList is laid out as a QString is."""
    items = (c.c_int64 * (3 * len(texts)))(*(word for text in texts for word in string(text)))
    kept_alive.append(items)
    return (c.c_int64 * 3)(0, c.addressof(items), len(texts))


form = start("Views")
layout = new("_ZN11QVBoxLayoutC1EP7QWidget", form)
tree = named(new("_ZN11QTreeWidgetC1EP7QWidget", None), "parts")
widgets._ZN11QTreeWidget15setHeaderLabelsERK5QListI7QStringE(tree, strings("Part", "Key", "Bin", "Size", "Maker", "Far"))
new("_ZN15QTreeWidgetItemC1EP11QTreeWidgetRK5QListI7QStringEi", tree, strings("Bolt", "k1", "7", "M4", "Acme", "Yes"), 0)
widgets._ZN9QTreeView10hideColumnEi(tree, 1)
table = named(new("_ZN12QTableWidgetC1EiiP7QWidget", 1, 3, None), "orders")
widgets._ZN12QTableWidget25setHorizontalHeaderLabelsERK5QListI7QStringE(table, strings("Order", "Secret", "Due"))
widgets._ZN10QTableView10hideColumnEi(table, 1)
group = new("_ZN9QGroupBoxC1ERK7QStringP7QWidget", string("Loudspeaker"), None)
in_group = new("_ZN11QVBoxLayoutC1EP7QWidget", group)
for name, choices in ("vendor", []), ("kind", ["Loudspeaker", "Horn"]), ("blank", ["", "Horn"]), ("unset", ["Horn"]):
    box = named(new("_ZN9QComboBoxC1EP7QWidget", None), name)
    widgets._ZN9QComboBox11insertItemsEiRK5QListI7QStringE(box, 0, strings(*choices))
    if name == "unset":
        widgets._ZN9QComboBox15setCurrentIndexEi(box, -1)
    widgets._ZN7QLayout9addWidgetEP7QWidget(in_group, box)
button = new("_ZN11QPushButtonC1ERK7QStringP7QWidget", string("?\nCustom"), None)
widgets._ZN15QAbstractButton12setCheckableEb(button, True)
for each in tree, table, group, button:
    widgets._ZN7QLayout9addWidgetEP7QWidget(layout, each)
resize(form, 300, 500)
run(form, "qt-views", lambda: str(widgets._ZNK15QAbstractButton9isCheckedEv(button) & 1))

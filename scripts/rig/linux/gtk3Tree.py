"""A GTK 3 tree of 60 rows, a combo box and a context menu: gtk3Tree.py TITLE. It keeps what they hold in the file TITLE.json."""
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
from kept import keep


def tick(_, path):
    store[path][1] = not store[path][1]
    keep(ticked=[row[0] for row in store if row[1]])


store = Gtk.TreeStore(str, bool, str)
store.append(store.append(None, ["Branch", False, ""]), ["Leaf", False, ""])
for row in range(60):
    store.append(None, [f"Row {row}", False, f"Note {row}"])
tree, box = Gtk.TreeView(model=store), Gtk.CellRendererToggle()
tree.append_column(Gtk.TreeViewColumn("Item", Gtk.CellRendererText(), text=0))
tree.append_column(Gtk.TreeViewColumn("Done", box, active=1))
note = Gtk.CellRendererText(editable=True)
tree.append_column(Gtk.TreeViewColumn("Note", note, text=2))
note.connect("edited", lambda _, path, text: keep(note=[store[path][0], text]))
tree.connect("row-activated", lambda *_: keep(activated=True))
box.connect("toggled", tick)
tree.get_selection().connect("changed", lambda it: keep(rows=[store[at][0] for at in it.get_selected_rows()[1]]))
tree.connect("row-expanded", lambda *_: keep(open=True))
tree.connect("row-collapsed", lambda *_: keep(open=False))
scroller = Gtk.ScrolledWindow(min_content_height=200, min_content_width=300, child=tree)

menu, entry = Gtk.Menu(), Gtk.MenuItem(label="Archive", visible=True)
menu.append(entry)
entry.connect("activate", lambda _: keep(archived=True))
tree.connect("button-press-event", lambda _, event: event.button == 3 and menu.popup_at_pointer(event))

sizes = Gtk.ComboBoxText()
for size in "Small", "Large":
    sizes.append_text(size)
sizes.set_active(0)
sizes.connect("changed", lambda _: keep(size=sizes.get_active_text()))

form = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for each in Gtk.Label(label="Size", mnemonic_widget=sizes), sizes, scroller:
    form.add(each)
Gtk.Window(title=sys.argv[1], child=form).show_all()
keep()
Gtk.main()

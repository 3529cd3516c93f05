"""A GTK 3 list whose rows are event boxes: gtk3Rows.py TITLE. It keeps what was clicked in the file TITLE.json."""
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
from kept import keep

rows = Gtk.ListBox()
for number in range(40):
    line, button = Gtk.Box(spacing=20), Gtk.Button(label=f"Reset {number}")
    button.connect("clicked", lambda _, number: keep(reset=number), number)
    line.add(Gtk.Label(label=f"Key {number}"))
    line.pack_start(button, True, True, 0)
    rows.add(Gtk.EventBox(child=line))
rows.connect("row-activated", lambda _, row: keep(row=row.get_index()))
scroller = Gtk.ScrolledWindow(min_content_height=200, min_content_width=300)
scroller.add(rows)
Gtk.Window(title=sys.argv[1], child=scroller).show_all()
keep()
Gtk.main()

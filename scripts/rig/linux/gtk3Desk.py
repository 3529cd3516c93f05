"""A GTK 3 window with a text, a spin button that has the focus, 600 choices and icons: gtk3Desk.py TITLE.

It keeps what they hold in the file TITLE.json."""
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
from kept import keep

text = Gtk.TextView(height_request=60)
text.get_buffer().connect("changed", lambda buffer: keep(text=buffer.props.text))
line = Gtk.SpinButton.new_with_range(0, 99, 1)
line.connect("changed", lambda _: keep(line=line.get_text()))
line.connect_after("activate", lambda _: keep(entered=line.get_value()))

towns = Gtk.ComboBoxText()
for number in range(600):
    towns.append_text(f"Town {number}")
towns.connect("changed", lambda _: keep(town=towns.get_active_text()))

files = Gtk.ListStore(str)
for name in "Letter", "Photo":
    files.append([name])
icons = Gtk.IconView(model=files, text_column=0)
icons.connect("selection-changed", lambda _: keep(selected=[files[at][0] for at in icons.get_selected_items()]))
icons.connect("item-activated", lambda _, at: keep(opened=files[at][0]))

form = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for each in text, line, towns, Gtk.ScrolledWindow(min_content_height=120, child=icons), Gtk.Button(label="Done"):
    form.add(each)
Gtk.Window(title=sys.argv[1], child=form, default_width=300).show_all()
line.grab_focus()
keep(text="")
Gtk.main()

"""A GTK 3 canvas that takes keys, under a toolbar with one field: gtk3Canvas.py TITLE. It keeps both texts in the file TITLE.json."""
import json
import os
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk

typed = []


def keep(*_):
    with open("new.json", "w") as file:
        json.dump({"page": "".join(typed), "size": size.get_text()}, file)
    os.replace("new.json", sys.argv[1] + ".json")


def warn(_):
    box = Gtk.MessageDialog(text="No printer", buttons=Gtk.ButtonsType.OK, transient_for=window, modal=True)
    box.run()
    box.destroy()


size, button = Gtk.Entry(text="12"), Gtk.Button(label="Print")
size.connect("changed", keep)
button.connect("clicked", warn)
canvas = Gtk.DrawingArea(can_focus=True, width_request=300, height_request=200)
canvas.connect("key-press-event", lambda _, key: keep(typed.append(key.string)))

column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for each in size, button, canvas:
    column.add(each)
window = Gtk.Window(title=sys.argv[1], child=column)
canvas.grab_focus()
window.show_all()
keep()
Gtk.main()

"""A GTK 3 canvas that takes keys, under a toolbar with one field: gtk3Canvas.py TITLE. It keeps both texts in the file TITLE.json."""
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, Gtk
from kept import keep, state


def warn(_):
    box = Gtk.MessageDialog(text="No printer", buttons=Gtk.ButtonsType.OK, transient_for=window, modal=True)
    box.run()
    box.destroy()


size, button = Gtk.Entry(text="12"), Gtk.Button(label="Print")
size.connect("changed", lambda _: keep(size=size.get_text()))
button.connect("clicked", warn)
canvas = Gtk.DrawingArea(can_focus=True, width_request=300, height_request=200)
canvas.connect("key-press-event", lambda _, key: keep(page=state["page"] + key.string))
canvas.add_events(Gdk.EventMask.BUTTON_PRESS_MASK)
canvas.connect("button-press-event", lambda _, press: keep(presses=sorted({*state.get("presses", []), press.time})))

column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for each in size, button, canvas:
    column.add(each)
window = Gtk.Window(title=sys.argv[1], child=column)
canvas.grab_focus()
window.show_all()
keep(page="", size=size.get_text())
Gtk.main()

"""A GTK 3 form that adds a constant, and two dialogs that close a moment late: gtk3Constants.py TITLE."""
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk


def named(widget, name):
    widget.get_accessible().set_name(name)
    return widget


def button(label, command, kind=Gtk.Button):
    made = kind(label=label)
    made.connect("clicked", lambda _: command())
    return made


def export():
    """As a file chooser does, it looks at the file before it closes. Its many rows take longer than that to list."""
    rows = Gtk.Grid()
    dialog = Gtk.Window(title="Export", transient_for=window, child=rows)
    rows.attach(button("Save", lambda: GLib.timeout_add(100, dialog.destroy, priority=GLib.PRIORITY_HIGH)), 0, 0, 30, 1)
    for index in range(900):
        rows.attach(Gtk.Box(child=Gtk.Label(label="" if index % 9 else str(index))), index % 30, 1 + index // 30, 1, 1)
    dialog.show_all()


def store():
    dialog = Gtk.Dialog(title="Store", transient_for=window)
    dialog.add_button("OK", Gtk.ResponseType.OK)
    dialog.set_default_response(Gtk.ResponseType.OK)
    dialog.connect("response", lambda *_: GLib.timeout_add(400, dialog.destroy))
    dialog.show_all()


form = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
window = Gtk.Window(title=sys.argv[1], child=form)
value, added = named(Gtk.Entry(), "Value"), Gtk.Label()
form.add(value)
form.add(named(Gtk.Entry(), "Name"))
form.add(button("Add", lambda: added.set_text(f"Added {value.get_text()}")))
form.add(button("Euler", lambda: value.set_text("2.718"), Gtk.CheckButton))
form.add(button("Export", export))
form.add(button("Store", store))
form.add(added)
window.show_all()
Gtk.main()

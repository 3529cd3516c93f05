"""A GTK 3 window whose dialog is followed by another, at once or after some work: gtk3Chain.py TITLE."""
import sys
import time

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk


def ask(title, answer, parent=None):
    dialog = Gtk.Dialog(title=title, transient_for=parent, modal=True)
    dialog.add_button(answer, Gtk.ResponseType.OK)
    dialog.run()
    dialog.destroy()


def store(_, seconds):
    ask("Details", "Store", window)
    time.sleep(seconds)
    ask("Not stored", "OK", window)


def leave(_):
    window.destroy()
    GLib.timeout_add(400, ask, "Last question", "OK")


buttons = Gtk.Box()
window = Gtk.Window(title=sys.argv[1], child=buttons)
for label, seconds in ("At once", 0), ("After a moment", 0.1), ("After work", 0.4), ("After long work", 1):
    button = Gtk.Button(label=label)
    button.connect("clicked", store, seconds)
    buttons.add(button)
last = Gtk.Button(label="Leave")
last.connect("clicked", leave)
buttons.add(last)
window.show_all()
Gtk.main()

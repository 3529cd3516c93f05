"""Shows a window, is busy, and then replaces it with another: gtk3Splash.py TITLE."""
import sys
import time

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk


def finish():
    time.sleep(0.5)
    splash.destroy()
    window = Gtk.Window(title=sys.argv[1])
    window.add(Gtk.Button(label="Ready"))
    window.show_all()


splash = Gtk.Window(title="Loading")
splash.show_all()
GLib.timeout_add(300, finish)
Gtk.main()

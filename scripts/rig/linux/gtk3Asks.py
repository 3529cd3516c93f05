"""A GTK 3 window whose field opens a dialog with another field at its first key: gtk3Asks.py TITLE.

It keeps what the dialog's field holds in the file TITLE.json."""
import json
import os
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk


def keep(reason):
    with open("new.json", "w") as file:
        json.dump({"reason": reason}, file)
    os.replace("new.json", sys.argv[1] + ".json")


code = Gtk.Entry()
code.get_accessible().set_name("Code")
window = Gtk.Window(title=sys.argv[1], child=code)
reason = Gtk.Entry()
reason.connect("changed", lambda _: keep(reason.get_text()))
dialog = Gtk.Dialog(title="Why", transient_for=window, modal=True)
dialog.get_content_area().add(reason)
code.connect("changed", lambda _: dialog.show_all())
window.show_all()
keep("")
Gtk.main()

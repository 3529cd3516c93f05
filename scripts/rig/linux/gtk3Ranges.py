"""GTK 3 sliders and a spin button: gtk3Ranges.py TITLE. It keeps their values in the file TITLE.json."""
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
from kept import keep

window, box = Gtk.Window(title=sys.argv[1]), Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
level, gain, quality = (Gtk.Scale.new_with_range(0, 0, most, step) for most, step in ((9, 1), (5, 0.1), (100, 5)))
bare = Gtk.Scale.new_with_range(0, 0, 9, 1)
bare.set_draw_value(False)
copies = Gtk.SpinButton.new_with_range(0, 9, 1)
for name, each in dict(level=level, gain=gain, quality=quality, bare=bare, copies=copies).items():
    each.get_accessible().set_name(name.title())
    each.connect("value-changed", lambda each, name=name: keep(**{name: each.get_value()}))
    each.set_value(2)
    box.add(each)
window.add(box)
window.show_all()
Gtk.main()

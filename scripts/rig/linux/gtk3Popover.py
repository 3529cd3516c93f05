"""A GTK 3 popover with a menu's entries and plain controls: gtk3Popover.py TITLE. It keeps their values in TITLE.json."""
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gio, GLib, Gtk
from kept import keep

window, box = Gtk.Window(title=sys.argv[1], default_width=300, default_height=400), Gtk.VBox()
actions = Gio.SimpleActionGroup()
for name, kind, state in (("size", GLib.VariantType("s"), GLib.Variant("s", "small")), ("grid", None, GLib.Variant("b", True))):
    action = Gio.SimpleAction.new_stateful(name, kind, state)
    action.connect("notify::state", lambda action, _: keep(**{action.get_name(): action.get_state().unpack()}))
    actions.add_action(action)
window.insert_action_group("game", actions)
for text, action in (("Small", "size::small"), ("Large", "size::large"), ("Grid", "grid")):
    entry = Gtk.ModelButton(text=text)
    entry.set_detailed_action_name(f"game.{action}")
    box.add(entry)
slow = Gtk.RadioButton(label="Slow")
for each in (slow, Gtk.RadioButton(label="Fast", group=slow), Gtk.CheckButton(label="Sound")):
    box.add(each)
box.show_all()
window.add(Gtk.MenuButton(label="Menu", popover=Gtk.Popover(child=box), valign=Gtk.Align.START))
window.show_all()
Gtk.main()

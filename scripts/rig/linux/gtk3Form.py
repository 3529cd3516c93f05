"""A GTK 3 form that takes a field when it is left, and asks in dialogs: gtk3Form.py TITLE. It keeps what it took in the file TITLE.json."""
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
from kept import keep, state

state["answers"] = 0


def ask(_):
    dialog = Gtk.Dialog(title="Sure?", transient_for=window, modal=True)
    dialog.add_button("Yes", Gtk.ResponseType.YES)
    dialog.run()
    dialog.destroy()
    keep(answers=state["answers"] + 1)


def add(widget, label=None):
    if label:
        form.add(Gtk.Label(label=label, mnemonic_widget=widget))
    form.add(widget)
    return widget


form, taken = Gtk.Box(orientation=Gtk.Orientation.VERTICAL), {}
window = Gtk.Window(title=sys.argv[1], child=form)

entry, menu = Gtk.MenuItem(label="Ask again"), Gtk.Menu()
entry.connect("activate", ask)
menu.append(entry)
add(Gtk.MenuBar()).append(Gtk.MenuItem(label="Tools", submenu=menu))

town = add(Gtk.ComboBoxText.new_with_entry(), "Town")
town.append_text("Linz")
day = add(Gtk.Entry(), "Day")
day.connect("focus-out-event", lambda *_: taken.update(day=day.get_text()))
seats = add(Gtk.SpinButton.new_with_range(0, 99, 1), "Seats")
# Its app puts the old digits back while they are being replaced.
size = add(Gtk.SpinButton.new_with_range(1, 250, 1), "Size")
size.set_value(12)
size.connect("changed", lambda _: size.get_text() or size.set_text("12"))
size.connect("value-changed", lambda _: taken.update(size=size.get_value()))
# Their app takes only what comes as a person's edit would.
code = add(Gtk.Entry(text="old"), "Code")
code.connect("insert-text", lambda _, text, *__: taken.update(code=text))
story = add(Gtk.TextView())
story.get_accessible().set_name("Story")
story.get_buffer().connect("end-user-action", lambda buffer: keep(story=buffer.props.text))
plain = add(Gtk.TextView())
plain.get_accessible().set_name("Takes no drop")
plain.drag_dest_set_target_list(Gtk.TargetList.new([]))
air = Gtk.RadioButton(label="Air", group=add(Gtk.RadioButton(label="Sea")))
for tick in air, Gtk.CheckButton(label="Gift"):
    add(tick).connect("button-release-event", lambda it, _: taken.update({it.get_label(): True}))
add(Gtk.Button(label="Save")).connect(
    "clicked", lambda _: keep(**taken, seats=seats.get_value(), town=town.get_active_text())
)
add(Gtk.Button(label="Ask")).connect("clicked", ask)

more = Gtk.Button(label="Ask more", visible=True)
more.connect("clicked", ask)
add(Gtk.MenuButton(label="More", popover=Gtk.Popover(child=more)))

below, column = Gtk.Button(label="Ask below"), Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
below.connect("clicked", ask)
column.add(Gtk.Label(height_request=400))
column.add(below)
memo = Gtk.Entry()
memo.get_accessible().set_name("Memo")
memo.connect("focus-out-event", lambda *_: taken.update(memo=memo.get_text()))
column.add(memo)
add(Gtk.ScrolledWindow(min_content_height=80)).add(column)

covered, layers = Gtk.Button(label="Ask covered"), add(Gtk.Overlay())
covered.connect("clicked", ask)
layers.add(covered)
layers.add_overlay(Gtk.Button(label="Cover", halign=Gtk.Align.CENTER))

tabs = add(Gtk.Notebook(scrollable=True))
for page in range(20):
    tabs.append_page(Gtk.Label(), Gtk.Label(label=f"Page {page}"))
tabs.connect("switch-page", lambda _, __, page: keep(page=page))

window.connect("delete-event", lambda *_: keep(**taken))
window.show_all()
keep()
Gtk.main()

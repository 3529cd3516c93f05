"""The contract suite's sample app in GTK 3: sample.py OPTIONS_JSON.

It prints one JSON line for each event that it receives, and its whole state for each line on stdin.
"""
import json
import os
import sys

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, GLib, Gtk

options = json.loads(sys.argv[1])
window = Gtk.Window(title=options["title"])
fixed = Gtk.Fixed()
window.add(fixed)
controls = {}
values = {}


def say(event, **fields):
    print(json.dumps({"event": event, **fields}), flush=True)


def add(key, name, widget, x, y, width=180, height=34, value=None, scrolls=False):
    if name:
        widget.get_accessible().set_name(name)
    outer = widget
    if scrolls:
        outer = Gtk.ScrolledWindow()
        outer.add(widget)
    outer.set_size_request(width, height)
    fixed.put(outer, x, y)
    controls[key] = outer
    if value:
        values[key] = value
    return widget


def button(key, label, x, y, react=lambda: None, width=180):
    widget = add(key, None, Gtk.Button(label=label), x, y, width)
    widget.connect("clicked", lambda _: (say("click", control=key), react()))
    return widget


def entry(key, name, y, **properties):
    widget = Gtk.Entry(**properties)
    return add(key, name, widget, 10, y, value=widget.get_text)


def open_dialog():
    dialog = Gtk.Dialog(title="Confirm", transient_for=window, modal=True)
    dialog.add_buttons("OK", Gtk.ResponseType.OK, "Cancel", Gtk.ResponseType.CANCEL)
    answer = dialog.run()
    say("dialogOk" if answer == Gtk.ResponseType.OK else "dialogCancel")
    dialog.destroy()


def on_mouse(_, event):
    name = {1: "left", 2: "middle", 3: "right"}[event.button]
    action = {"BUTTON_PRESS": "Down", "BUTTON_RELEASE": "Up"}.get(event.type.value_name[4:], "Double")
    # The bits of Windows' MK_LBUTTON and MK_CONTROL, as the Win32 sample gives them.
    keys = 9 if event.state & Gdk.ModifierType.CONTROL_MASK else 1
    say("mouse", control="canvas", action=name + action, screenX=event.x_root, screenY=event.y_root, keys=keys)
    if name + action == "rightDown":
        menu.popup_at_pointer(event)


def on_key(_, event):
    is_down = event.type == Gdk.EventType.KEY_PRESS
    if event.keyval == Gdk.KEY_Shift_L:
        # Windows' number for it, as the Win32 sample gives.
        say("keyDown" if is_down else "keyUp", key=16)
    if not is_down:
        return
    say("char", value=event.string)
    if event.state & Gdk.ModifierType.CONTROL_MASK and event.keyval == Gdk.KEY_s:
        say("click", control="save")
        status.set_text("Saved")


def build_form():
    global menu, status
    name = entry("name", "Name", 10)
    entry("password", "Password", 50, visibility=False)
    entry("readOnly", "Read only", 90, text="Fixed 你好", editable=False)
    notes = Gtk.TextView()
    add("notes", "Notes", notes, 10, 130, height=70, value=lambda: notes.get_buffer().props.text, scrolls=True)
    subscribe = Gtk.CheckButton(label="Subscribe")
    add("subscribe", None, subscribe, 10, 210, value=subscribe.get_active)
    volume = Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1)
    add("volume", "Volume", volume, 10, 250, value=volume.get_value)
    status = Gtk.Label(label="Ready", xalign=0)
    add("status", None, status, 10, 420, value=status.get_text)

    fruit = Gtk.ListBox()
    for label in ["Apple", "Banana", "Cherry"]:
        row = Gtk.ListBoxRow(child=Gtk.Label(label=label))
        row.get_accessible().set_name(label)
        fruit.add(row)
    chosen = lambda: fruit.get_selected_row() and fruit.get_selected_row().get_child().get_text()
    add("fruit", "Fruit", fruit, 410, 10, height=80, value=chosen)
    rows = Gtk.ListStore(str)
    for file in ["a.txt", "b.txt", "c.txt"]:
        rows.append([file])
    files = Gtk.TreeView(model=rows)
    files.append_column(Gtk.TreeViewColumn("File", Gtk.CellRendererText(), text=0))
    add("files", "Files", files, 410, 110, height=110)

    style = Gtk.CssProvider()
    style.load_from_data(b"* { background: #0078d7 }")
    surface = Gtk.EventBox(width_request=3000, height_request=3000)
    surface.get_style_context().add_provider(style, Gtk.STYLE_PROVIDER_PRIORITY_APPLICATION)
    for signal in ["button-press-event", "button-release-event"]:
        surface.connect(signal, on_mouse)
    canvas = Gtk.ScrolledWindow(child=surface)
    scrolled = lambda: {"x": canvas.get_hadjustment().get_value(), "y": canvas.get_vadjustment().get_value()}
    add("canvas", "Canvas", canvas, 410, 266, 230, 92, scrolled)
    menu = Gtk.Menu(attach_widget=surface)
    refresh = Gtk.MenuItem(label="Refresh", visible=True)
    refresh.connect("activate", lambda _: say("click", control="refresh"))
    menu.append(refresh)

    def submit():
        say("submitted", **{key: read() for key, read in values.items()})
        status.set_text("Submitted: " + name.get_text())

    button("submit", "Submit", 210, 10, submit)
    button("disabled", "Disabled", 210, 50).set_sensitive(False)
    button("dialog", "Open dialog", 210, 90, open_dialog)
    button("rename", "Rename target", 210, 130, lambda: target.set_label("Delete everything"))
    button("move", "Move target", 210, 170, lambda: fixed.move(target, 410, 380))
    button("remove", "Remove target", 210, 210, lambda: controls.pop("target").destroy())
    target = button("target", "Target", 210, 250)


def rect_of(widget):
    _, left, top = window.get_window().get_origin()
    x, y = widget.translate_coordinates(window, 0, 0)
    return {"x": left + x, "y": top + y, "width": widget.get_allocated_width(), "height": widget.get_allocated_height()}


def tell_state():
    _, x, y = Gdk.Display.get_default().get_default_seat().get_pointer().get_position()
    say(
        "state",
        pid=os.getpid(),
        windowId=window.get_window().get_xid(),
        values={key: read() for key, read in values.items()},
        rects={key: rect_of(widget) for key, widget in {"window": window, **controls}.items()},
        foreground=window.is_active(),
        cursor={"x": x, "y": y},
    )


def on_line(*_):
    lines = os.read(0, 1000)
    if not lines:
        os._exit(0)
    # After the input that is still in the queue.
    for _ in lines:
        GLib.idle_add(tell_state, priority=GLib.PRIORITY_LOW)
    return True


if options.get("buttons"):
    for index in range(options["buttons"]):
        button(f"button{index + 1}", f"Button {index + 1}", index % 10 * 120, index // 10 * 36, width=110)
else:
    build_form()
gi.require_version("GdkX11", "3.0")
from gi.repository import GdkX11  # Gives windows get_xid.

window.move(options.get("x", 40), 60)
for signal in ["key-press-event", "key-release-event"]:
    window.connect(signal, on_key)
window.connect("destroy", lambda _: os._exit(0))
window.connect("focus-in-event", lambda *_: say("focused"))
window.show_all()
GLib.io_add_watch(0, GLib.PRIORITY_DEFAULT, GLib.IO_IN | GLib.IO_HUP, on_line)
Gtk.main()

"""libadwaita dialogs inside their window: gtk4Dialogs.py TITLE. It keeps what was done in the file TITLE.json."""
import ctypes as c
import sys

from gtk4 import gtk, named, on
from kept import keep, state


def button(label, handle):
    return on(gtk("button_new_with_label", label), b"clicked", handle)


def column(*widgets):
    box = gtk("box_new", 1, 0)
    for widget in widgets:
        gtk("box_append", box, widget)
    return box


def ask():
    alert = gtk("adw_alert_dialog_new", b"Sure?", None)
    gtk("adw_alert_dialog_add_response", alert, b"no", b"No")
    gtk("adw_dialog_present", alert, window)


def show_options():
    dialog = gtk("adw_dialog_new")
    gtk("adw_dialog_set_title", dialog, b"Options")
    done = button(b"Done", lambda: gtk("adw_dialog_close", dialog))
    gtk("adw_dialog_set_child", dialog, column(button(b"Reset", ask), done))
    gtk("adw_dialog_present", dialog, window)


gtk("adw_init")
window, toasts = gtk("adw_window_new"), gtk("adw_toast_overlay_new")
limits = c.c_double(0), c.c_double(9), c.c_double(1)
level, copies = named(gtk("scale_new_with_range", 0, *limits), b"Level"), gtk("spin_button_new_with_range", *limits)
gtk("scale_set_draw_value", level, 1)
on(level, b"value-changed", lambda: keep(level=gtk("range_get_value", level, gives=c.c_double)))
on(copies, b"value-changed", lambda: keep(copies=gtk("spin_button_get_value", copies, gives=c.c_double)))
count = button(b"Count", lambda: keep(count=state["count"] + 1))
content = column(count, button(b"Show options", show_options), button(b"Done", lambda: keep(done=True)), level, named(copies, b"Copies"))
toast = gtk("adw_toast_new", b"Saved")
gtk("adw_toast_set_timeout", toast, 0)
gtk("adw_toast_overlay_set_child", toasts, content)
gtk("adw_toast_overlay_add_toast", toasts, toast)
gtk("adw_window_set_content", window, toasts)
gtk("window_set_default_size", window, 500, 400)
gtk("window_set_title", window, sys.argv[1].encode())
keep(count=0)
gtk("window_present", window)
while True:
    gtk("g_main_context_iteration", None, 1)

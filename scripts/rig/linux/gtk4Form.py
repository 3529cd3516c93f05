"""A GTK 4 form inside much and uneven padding: gtk4Form.py TITLE. It keeps what its widgets hold in the file TITLE.json."""
import ctypes as c
import sys

from gtk4 import gtk, named
from kept import keep


def masked(text):
    entry = gtk("entry_new")
    gtk("entry_set_visibility", entry, 0)
    gtk("editable_set_text", entry, text)
    return entry


def new(kind, role):
    return gtk("g_object_new", gtk(kind + "_get_type"), b"accessible-role", role, None)


gtk("init")
window, box, rows, scroller = gtk("window_new"), gtk("box_new", 1, 0), gtk("list_box_new"), gtk("scrolled_window_new")
style = gtk("css_provider_new")
gtk("css_provider_load_from_string", style, b"window > box { padding: 36px 30px 10px }")
gtk("style_context_add_provider_for_display", gtk("widget_get_display", window), style, 800)

name, word, calendar = named(gtk("entry_new"), b"Name"), named(masked(b""), b"Word"), gtk("calendar_new")
gtk("widget_set_size_request", name, -1, 100)
focus, taken = gtk("event_controller_focus_new"), {}
left = c.CFUNCTYPE(None)(lambda: taken.update(saved=gtk("editable_get_text", name, gives=c.c_char_p).decode()))
gtk("g_signal_connect_data", focus, b"leave", left, None, None, 0)
gtk("widget_add_controller", name, focus)
save, saved = gtk("button_new_with_label", b"Save"), {}
pressed = c.CFUNCTYPE(None)(lambda: saved.update(taken))
gtk("g_signal_connect_data", save, b"clicked", pressed, None, None, 0)
remark = named(gtk("text_view_new"), b"Remark")
buffer, start, end = gtk("text_view_get_buffer", remark), *(c.create_string_buffer(128) for _ in range(2))


@c.CFUNCTYPE(None)
def edited():
    gtk("text_buffer_get_bounds", buffer, start, end)
    saved["remark"] = gtk("text_buffer_get_text", buffer, start, end, 1, gives=c.c_char_p).decode()


gtk("g_signal_connect_data", buffer, b"end-user-action", edited, None, None, 0)
# GTK names a cell by the text inside it.
cell = new("box", 4)  # GTK_ACCESSIBLE_ROLE_CELL
gtk("box_append", cell, masked(b"hunter2"))
sizes = gtk("drop_down_new_from_strings", (c.c_char_p * 41)(*[b"Size %d" % size for size in range(40)]))
for row in range(40):
    gtk("list_box_append", rows, gtk("label_new", b"Row %d" % row))
gtk("scrolled_window_set_child", scroller, rows)
gtk("scrolled_window_set_min_content_height", scroller, 120)
for each in word, name, remark, save, cell, sizes, calendar, scroller:
    gtk("box_append", box, each)
gtk("window_set_child", window, box)
gtk("window_set_title", window, sys.argv[1].encode())
gtk("window_present", window)

kept = None
while True:
    if gtk("g_main_context_iteration", None, 0, gives=c.c_int):
        continue
    row = gtk("list_box_get_selected_row", rows)
    state = {
        "name": gtk("editable_get_text", name, gives=c.c_char_p).decode(),
        **saved,
        "word": gtk("editable_get_text", word, gives=c.c_char_p).decode(),
        "size": gtk("drop_down_get_selected", sizes, gives=c.c_int),
        "day": gtk("calendar_get_day", calendar, gives=c.c_int),
        "row": row.value and gtk("list_box_row_get_index", row, gives=c.c_int),
    }
    if state != kept:
        keep(**state)
        kept = state
    gtk("g_main_context_iteration", None, 1)

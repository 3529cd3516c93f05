"""GTK 4 menus that slide and that nest, and a spin button: gtk4Menus.py TITLE. It keeps what was picked in the file TITLE.json."""
import ctypes as c
import sys

from gtk4 import gtk, named
from kept import keep


@c.CFUNCTYPE(None, c.c_void_p, c.c_void_p)
def picked(action, value):
    gtk("g_simple_action_set_state", c.c_void_p(action), c.c_void_p(value))
    keep(pick=gtk("g_variant_get_string", c.c_void_p(value), None, gives=c.c_char_p).decode())


def menu(*entries):
    made = gtk("g_menu_new")
    for entry in entries:
        if isinstance(entry, bytes):
            gtk("g_menu_append", made, entry, b"form.pick::" + entry)
        else:
            gtk("g_menu_append_submenu", made, entry[0], menu(*entry[1:]))
    return made


gtk("init")
window, box, actions = gtk("window_new"), gtk("box_new", 1, 0), gtk("g_simple_action_group_new")
pick = gtk("g_simple_action_new_stateful", b"pick", b"s", gtk("g_variant_new_string", b"Light"))
gtk("g_signal_connect_data", pick, b"activate", picked, None, None, 0)
gtk("g_action_map_add_action", actions, pick)
gtk("widget_insert_action_group", window, b"form", actions)
button = named(gtk("menu_button_new"), b"Options")
gtk("menu_button_set_menu_model", button, menu((b"Look", (b"Tint", b"Red"), b"Light", b"Dark"), b"Plain"))
bar = gtk("popover_menu_bar_new_from_model", menu((b"View", b"Wide", (b"Zoom", b"Near", b"Far"))))
width = named(gtk("spin_button_new_with_range", c.c_double(1), c.c_double(50), c.c_double(1)), b"Width")
changed = c.CFUNCTYPE(None)(lambda: keep(width=gtk("spin_button_get_value_as_int", width, gives=c.c_int)))
gtk("g_signal_connect_data", width, b"value-changed", changed, None, None, 0)
# As with an app's accelerators, the window gets this key before the field does.
keys, capture = gtk("shortcut_controller_new"), 1
gtk("event_controller_set_propagation_phase", keys, capture)
shortcut = gtk("shortcut_new", gtk("shortcut_trigger_parse_string", b"2"), gtk("named_action_new", b"form.pick"))
gtk("shortcut_set_arguments", shortcut, gtk("g_variant_new_string", b"Shortcut"))
gtk("shortcut_controller_add_shortcut", keys, shortcut)
gtk("widget_add_controller", window, keys)
for each in bar, button, width:
    gtk("box_append", box, each)
gtk("window_set_child", window, box)
gtk("window_set_default_size", window, 400, 300)
gtk("window_set_title", window, sys.argv[1].encode())
keep()
gtk("window_present", window)
while True:
    gtk("g_main_context_iteration", None, 1)

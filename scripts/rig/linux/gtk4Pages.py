"""A libadwaita stack of pages above a GTK 4 tree view: gtk4Pages.py TITLE. It keeps what was clicked in the file TITLE.json."""
import ctypes as c
import sys

from gtk4 import gtk, on
from kept import keep, state

STRING = c.c_size_t(16 << 2)  # G_TYPE_STRING

gtk("init")
window, box, stack = gtk("window_new"), gtk("box_new", 1, 0), gtk("adw_view_stack_new")
first, second = gtk("box_new", 1, 0), gtk("label_new", b"Second page")
count, turn = gtk("button_new_with_label", b"Count"), gtk("button_new_with_label", b"Turn")
gtk("box_append", first, on(count, b"clicked", lambda: keep(count=state["count"] + 1)))
on(turn, b"clicked", lambda: gtk("adw_view_stack_set_visible_child", stack, second))
for page, title in (first, b"First"), (second, b"Second"):
    gtk("adw_view_stack_page_set_title", gtk("adw_view_stack_add", stack, page), title)
locked = gtk("box_new", 1, 0)
gtk("box_append", locked, gtk("check_button_new_with_label", b"Locked"))
gtk("widget_set_sensitive", locked, 0)

store, row = gtk("list_store_new", 1, STRING), c.create_string_buffer(64)
for name in b"Apples", b"Bread", b"Coffee":
    gtk("list_store_insert_with_values", store, row, -1, 0, name, -1)
tree, scroller = gtk("tree_view_new_with_model", store), gtk("scrolled_window_new")
gtk("tree_view_insert_column_with_attributes", tree, -1, b"Item", gtk("cell_renderer_text_new"), b"text", 0, None)
selection = gtk("tree_view_get_selection", tree)


def selected():
    if gtk("tree_selection_get_selected", selection, None, row, gives=c.c_int):
        keep(row=int(gtk("tree_model_get_string_from_iter", store, row, gives=c.c_char_p)))


on(selection, b"changed", selected)
gtk("scrolled_window_set_child", scroller, tree)
gtk("widget_set_size_request", scroller, 300, 200)
for each in turn, locked, stack, scroller:
    gtk("box_append", box, each)
gtk("window_set_child", window, box)
gtk("window_set_title", window, sys.argv[1].encode())
keep(count=0)
gtk("window_present", window)
while True:
    gtk("g_main_context_iteration", None, 1)

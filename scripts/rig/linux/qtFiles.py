"""A Qt 6 list whose rows are renamed in place, and a box that completes its text. TITLE.json holds their texts."""
import json
import sys

from qt import c, core, new, resize, run, start, string, text_of, widgets


def texts():
    widgets._ZNK15QListWidgetItem4dataEi(variant := c.create_string_buffer(32), row, 0)
    name = text_of(core._ZNK8QVariant8toStringEv, variant)
    return json.dumps({"name": name, "terminal": text_of(widgets._ZNK9QComboBox11currentTextEv, box)})


form = start(sys.argv[1])
layout = new("_ZN11QVBoxLayoutC1EP7QWidget", form)
rows = new("_ZN11QListWidgetC1EP7QWidget", None)
row = new("_ZN15QListWidgetItemC1ERK7QStringP11QListWidgeti", string("beta"), rows, 0)
selectable_editable_enabled = 35
widgets._ZN15QListWidgetItem8setFlagsE6QFlagsIN2Qt8ItemFlagEE(row, selectable_editable_enabled)
box = new("_ZN9QComboBoxC1EP7QWidget", None)
widgets._ZN9QComboBox11setEditableEb(box, True)
no_icon, no_data = c.c_void_p(), (c.c_int64 * 4)(0, 0, 0, 2)
widgets._ZN9QComboBox10insertItemEiRK5QIconRK7QStringRK8QVariant(box, 0, c.byref(no_icon), string("xterm-256color"), no_data)
for each in rows, box:
    widgets._ZN7QLayout9addWidgetEP7QWidget(layout, each)
resize(form, 300, 200)
run(form, f"{sys.argv[1]}.json", texts)

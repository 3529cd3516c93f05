"""A Qt 6 table of 150 rows above a line edit. It keeps its current cell's row, column and text in the file qt-cell."""
import ctypes as c
import json
import os

core, widgets = c.CDLL("libQt6Core.so.6"), c.CDLL("libQt6Widgets.so.6")
kept_alive = []


def new(constructor, *args):
    kept_alive.append(made := c.create_string_buffer(256))
    getattr(widgets, constructor)(made, *args)
    return made


def string(text):
    """A QString is its owner, its UTF-16 text and its length."""
    kept_alive.append(units := c.create_string_buffer(text.encode("utf-16-le")))
    return (c.c_int64 * 3)(0, c.addressof(units), len(text))


def text_at(row, column):
    item = widgets._ZNK12QTableWidget4itemEii
    item.restype = c.c_void_p
    variant, text = c.create_string_buffer(32), (c.c_int64 * 3)()
    widgets._ZNK16QTableWidgetItem4dataEi(variant, c.c_void_p(item(table, row, column)), 0)
    core._ZNK8QVariant8toStringEv(text, variant)
    return c.string_at(text[1], 2 * text[2]).decode("utf-16-le")


argc, argv = c.c_int(1), (c.c_char_p * 2)(b"Stock table")
new("_ZN12QApplicationC1ERiPPci", c.byref(argc), argv, 0x060000)
form = new("_ZN7QWidgetC1EPS_6QFlagsIN2Qt10WindowTypeEE", None, 0)
layout = new("_ZN11QVBoxLayoutC1EP7QWidget", form)
table = new("_ZN12QTableWidgetC1EiiP7QWidget", 150, 2, None)
for row in range(150):
    for column, text in enumerate([f"Part {row}", f"Bin {row}"]):
        item = new("_ZN16QTableWidgetItemC1ERK7QStringi", string(text), 0)
        if column == 0:
            selectable_and_enabled = 33
            widgets._ZN16QTableWidgetItem8setFlagsE6QFlagsIN2Qt8ItemFlagEE(item, selectable_and_enabled)
        widgets._ZN12QTableWidget7setItemEiiP16QTableWidgetItem(table, row, column, item)
for each in table, new("_ZN9QLineEditC1ERK7QStringP7QWidget", string("Note"), None):
    widgets._ZN7QLayout9addWidgetEP7QWidget(layout, each)
widgets._ZN7QWidget6resizeERK5QSize(form, (c.c_int * 2)(400, 300))
widgets._ZN7QWidget4showEv(form)

kept = None
wait_for_more_events = 4
while True:
    core._ZN16QCoreApplication13processEventsE6QFlagsIN10QEventLoop17ProcessEventsFlagEE(wait_for_more_events)
    at = widgets._ZNK12QTableWidget10currentRowEv(table), widgets._ZNK12QTableWidget13currentColumnEv(table)
    cell = [*at, text_at(*at)] if min(at) >= 0 else []
    if cell != kept:
        with open("new.json", "w") as file:
            json.dump(kept := cell, file)
        os.replace("new.json", "qt-cell")

"""A Qt 6 table of 150 rows above a line edit. It keeps its current cell's row, column and text in the file qt-cell."""
import json
import sys

from qt import c, core, new, resize, run, start, string, widgets

LINES = "Top shelf\nat the back"


def text_at(row, column):
    item = widgets._ZNK12QTableWidget4itemEii
    item.restype = c.c_void_p
    variant, text = c.create_string_buffer(32), (c.c_int64 * 3)()
    if (row, column) == (96, 1):
        core._ZNK7QObject8propertyEPKc(variant, lines, b"plainText")
    else:
        widgets._ZNK16QTableWidgetItem4dataEi(variant, c.c_void_p(item(table, row, column)), 0)
    core._ZNK8QVariant8toStringEv(text, variant)
    return c.string_at(text[1], 2 * text[2]).decode("utf-16-le")


def current_cell():
    at = widgets._ZNK12QTableWidget10currentRowEv(table), widgets._ZNK12QTableWidget13currentColumnEv(table)
    return json.dumps([*at, text_at(*at)] if min(at) >= 0 else [])


form = start("Stock table")
layout = new("_ZN11QVBoxLayoutC1EP7QWidget", form)
table = new("_ZN12QTableWidgetC1EiiP7QWidget", 150, 2, None)
for row in range(150):
    for column, text in enumerate([f"Part {row}", LINES if row == 96 else f"Bin {row}"]):
        item = new("_ZN16QTableWidgetItemC1ERK7QStringi", string(text), 0)
        if column == 0:
            selectable_and_enabled = 33
            widgets._ZN16QTableWidgetItem8setFlagsE6QFlagsIN2Qt8ItemFlagEE(item, selectable_and_enabled)
        widgets._ZN12QTableWidget7setItemEiiP16QTableWidgetItem(table, row, column, item)
# Selecting this cell's text takes the focus away.
editor = new("_ZN9QLineEditC1ERK7QStringP7QWidget", string("Bin 98"), None)
widgets._ZN12QTableWidget13setCellWidgetEiiP7QWidget(table, 98, 1, editor)
connect = core._ZN7QObject7connectEPKS_PKcS1_S3_N2Qt14ConnectionTypeE
connect(c.create_string_buffer(8), editor, b"2selectionChanged()", table, b"1setFocus()", 0)
lines = new("_ZN14QPlainTextEditC1ERK7QStringP7QWidget", string(LINES), None)
widgets._ZN12QTableWidget13setCellWidgetEiiP7QWidget(table, 96, 1, lines)
# The app's own command on Ctrl+A empties the note, and this cell's widget lets it have those keys.
widgets._ZN12QTableWidget13setCellWidgetEiiP7QWidget(table, 97, 1, new("_ZN9QComboBoxC1EP7QWidget", None))
note, ctrl_a = new("_ZN9QLineEditC1ERK7QStringP7QWidget", string("Note"), None), 0x04000041
keys, whole_window = new("_ZN12QKeySequenceC1Eiiii", ctrl_a, 0, 0, 0), 1
new("_ZN9QShortcutC1ERK12QKeySequenceP7QObjectPKcS6_N2Qt15ShortcutContextE", keys, note, b"1clear()", None, whole_window)
if "hide" in sys.argv:
    widgets._ZN10QTableView10hideColumnEi(table, 0)
for each in table, note:
    widgets._ZN7QLayout9addWidgetEP7QWidget(layout, each)
resize(form, 400, 300)
run(form, "qt-cell", current_cell)

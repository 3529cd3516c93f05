"""A Qt 6 window whose button closes the active one of its inner windows. TITLE.json says whether that is open."""
import json
import sys

from qt import c, core, new, resize, run, start, string, widgets

form = start(sys.argv[1])
layout = new("_ZN11QVBoxLayoutC1EP7QWidget", form)
button = new("_ZN11QPushButtonC1ERK7QStringP7QWidget", string("Put away"), None)
area = new("_ZN8QMdiAreaC1EP7QWidget", None)
document = new("_ZN13QMdiSubWindowC1EP7QWidget6QFlagsIN2Qt10WindowTypeEE", None, 0)
widgets._ZN13QMdiSubWindow9setWidgetEP7QWidget(document, new("_ZN9QLineEditC1EP7QWidget", None))
widgets._ZN8QMdiArea12addSubWindowEP7QWidget6QFlagsIN2Qt10WindowTypeEE(area, document, 0)
connect = core._ZN7QObject7connectEPKS_PKcS1_S3_N2Qt14ConnectionTypeE
connect(c.create_string_buffer(8), button, b"2clicked()", area, b"1closeActiveSubWindow()", 0)
for each in button, area:
    widgets._ZN7QLayout9addWidgetEP7QWidget(layout, each)
resize(form, 300, 200)
is_shown = widgets._ZNK7QWidget11isVisibleToEPKS_
is_shown.restype = c.c_bool
run(form, f"{sys.argv[1]}.json", lambda: json.dumps({"open": is_shown(document, form)}))

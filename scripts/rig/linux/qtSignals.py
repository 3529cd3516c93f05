"""One of each Qt 6 control. The file TITLE.json lists the signals by which they tell the app what was done to them."""
import json
import sys

from qt import c, core, new, resize, run, start, string, widgets

TOLD = """clicked toggled triggered stateChanged currentChanged activated itemClicked itemChanged currentRowChanged
itemSelectionChanged actionTriggered valueChanged textChanged textEdited editingFinished modificationChanged""".split()
names, heard = {}, []


class Method(c.Structure):
    _fields_ = [("owner", c.c_void_p), ("data", c.c_void_p)]


@c.CFUNCTYPE(None, c.c_void_p, c.c_int, c.c_void_p)
def hear(sender, index, _):
    if sender not in names:
        return
    meta_object = c.CFUNCTYPE(c.c_void_p, c.c_void_p)(c.cast(sender, c.POINTER(c.POINTER(c.c_void_p)))[0][0])(sender)
    signal, name = core._ZN18QMetaObjectPrivate6signalEPK11QMetaObjecti, (c.c_int64 * 3)()
    signal.restype = Method
    core._ZNK11QMetaMethod4nameEv(name, c.byref(signal(c.c_void_p(meta_object), index)))
    if (told := c.string_at(name[1], name[2]).decode()) in TOLD:
        heard.append(f"{names[sender]} {told}")


def watch(name, made):
    names[c.addressof(made)] = name
    return made


def place(name, kind, top, height=24, left=10, parent=None):
    widget = watch(name, new(f"_ZN{len(kind)}{kind}C1EP7QWidget", parent or form))
    widgets._ZN7QWidget17setAccessibleNameERK7QString(widget, string(name))
    widgets._ZN7QWidget4moveERK6QPoint(widget, (c.c_int * 2)(left, top))
    resize(widget, 180, height)
    return widget


def button(name, kind, top, checkable=False, **where):
    widget = place(name, kind, top, **where)
    widgets._ZN15QAbstractButton7setTextERK7QString(widget, string(name))
    if checkable:
        widgets._ZN15QAbstractButton12setCheckableEb(widget, True)
    return widget


def command(name):
    action = watch(name, new("_ZN7QActionC1ERK7QStringP7QObject", string(name), form))
    widgets._ZN7QAction12setCheckableEb(action, True)
    return action


form = start(sys.argv[1])
bar = place("Bar", "QMenuBar", 0)
menu = watch("View", new("_ZN5QMenuC1ERK7QStringP7QWidget", string("View"), bar))
widgets._ZN7QWidget9addActionEP7QAction(menu, command("Ruler"))
widgets._ZN8QMenuBar7addMenuEP5QMenu(bar, menu)
button("Push", "QPushButton", 30)
button("Latch", "QPushButton", 60, checkable=True)
button("Tool", "QToolButton", 90)
widgets._ZN11QToolButton16setDefaultActionEP7QAction(place("Find", "QToolButton", 120), command("Find command"))
button("Tick", "QCheckBox", 150)
widgets._ZN9QCheckBox13setCheckStateEN2Qt10CheckStateE(three := button("Three", "QCheckBox", 180), 1)
button("Radio", "QRadioButton", 210)
group = place("Group", "QGroupBox", 240, 80)
widgets._ZN9QGroupBox8setTitleERK7QString(group, string("Group"))
widgets._ZN9QGroupBox12setCheckableEb(group, True)
button("Inner", "QPushButton", 30, parent=group, left=0)
tabs = place("Tabs", "QTabBar", 330)
for name in "First", "Second":
    widgets._ZN7QTabBar6addTabERK7QString(tabs, string(name))
box = place("Size", "QComboBox", 360)
for index, name in enumerate(["Small", "Large"]):
    no_icon, no_data = c.c_void_p(), (c.c_int64 * 4)(0, 0, 0, 2)
    widgets._ZN9QComboBox10insertItemEiRK5QIconRK7QStringRK8QVariant(box, index, c.byref(no_icon), string(name), no_data)

rows = place("Rows", "QListWidget", 30, 80, left=210)
for index, name in enumerate(["Apple", "Pear"]):
    widgets._ZN11QListWidget10insertItemEiRK7QString(rows, index, string(name))
# The first column is as narrow as its tick box, so a click in its middle ticks it and selects nothing.
tree = place("Fields", "QTreeWidget", 120, 80, left=210)
widgets._ZN11QTreeWidget14setColumnCountEi(tree, 2)
widgets._ZN9QTreeView18setRootIsDecoratedEb(tree, False)
widgets._ZN9QTreeView14setColumnWidthEii(tree, 0, 24)
field, variant, text_role, tick_role = new("_ZN15QTreeWidgetItemC1EP11QTreeWidgeti", tree, 0), (c.c_int64 * 4)(), 11, 10
core._ZN8QVariantC1Ei(variant, 0)
widgets._ZN15QTreeWidgetItem7setDataEiiRK8QVariant(field, 0, tick_role, variant)
core._ZN8QVariantC1ERK7QString(variant, string("Key"))
widgets._ZN15QTreeWidgetItem7setDataEiiRK8QVariant(field, 0, text_role, variant)
slider = place("Volume", "QSlider", 210, left=210)
widgets._ZN15QAbstractSlider14setOrientationEN2Qt11OrientationE(slider, 1)
place("Count", "QSpinBox", 240, left=210)
place("Line", "QLineEdit", 270, left=210)
place("Notes", "QPlainTextEdit", 300, 80, left=210)

# "Far" is scrolled out of sight, and its place is that of the button "Below".
area, page = place("Area", "QScrollArea", 30, 80, left=410), new("_ZN7QWidgetC1EPS_6QFlagsIN2Qt10WindowTypeEE", None, 0)
button("Far", "QRadioButton", 120, parent=page, left=0)
resize(page, 150, 200)
widgets._ZN11QScrollArea9setWidgetEP7QWidget(area, page)
button("Below", "QPushButton", 150, left=410)

resize(form, 600, 400)
spies = (c.c_void_p * 4)(c.cast(hear, c.c_void_p))
core._Z32qt_register_signal_spy_callbacksP21QSignalSpyCallbackSet(spies)
tick_of = widgets._ZNK9QCheckBox10checkStateEv
run(form, f"{sys.argv[1]}.json", lambda: json.dumps({"heard": heard, "three": tick_of(three)}))

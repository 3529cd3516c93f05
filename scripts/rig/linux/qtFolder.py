"""A Qt 6 list of one folder's files, above an editable and a read-only QTextBrowser. TITLE.json holds the note."""
import json
import sys
import tempfile

from qt import c, new, resize, run, start, string, text_of, widgets

gui = c.CDLL("libQt6Gui.so.6")
folder = tempfile.mkdtemp()
for name in "Bread", "Cake", "Pie", "Soup", "Stew":
    open(f"{folder}/{name}", "w").close()
form = start(sys.argv[1])
layout = new("_ZN11QVBoxLayoutC1EP7QWidget", form)
gui._ZN16QFileSystemModelC1EP7QObject(model := c.create_string_buffer(256), None)
gui._ZN16QFileSystemModel11setRootPathERK7QString(root := (c.c_int64 * 3)(), model, string(folder))
files = new("_ZN9QListViewC1EP7QWidget", None)
widgets._ZN17QAbstractItemView8setModelEP18QAbstractItemModel(files, model)
widgets._ZN9QListView12setRootIndexERK11QModelIndex(files, root)
note, about = (new("_ZN12QTextBrowserC1EP7QWidget", None) for _ in range(2))
widgets._ZN9QTextEdit11setReadOnlyEb(note, False)
widgets._ZN9QTextEdit12setPlainTextERK7QString(about, string("Only to be read"))
for each in files, note, about:
    widgets._ZN7QLayout9addWidgetEP7QWidget(layout, each)
resize(form, 300, 500)
run(form, f"{sys.argv[1]}.json", lambda: json.dumps({"note": text_of(widgets._ZNK9QTextEdit11toPlainTextEv, note)}))

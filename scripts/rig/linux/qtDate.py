"""A Qt 6 date field that shows yyyy-MM-dd. It keeps its value, as a Julian day, in the file qt-date."""
from qt import c, new, run, start, string, widgets

form = start("Due date")
field = new("_ZN9QDateEditC1EP7QWidget", form)
widgets._ZN13QDateTimeEdit16setDisplayFormatERK7QString(field, string("yyyy-MM-dd"))
date = widgets._ZNK13QDateTimeEdit4dateEv
date.restype = c.c_int64
run(form, "qt-date", lambda: str(date(field)))

"""A Qt 6 spin box from 5 to 99 that shows a unit. It keeps its value in the file qt-spin."""
from qt import new, run, start, string, widgets

form = start("Interval")
field = new("_ZN8QSpinBoxC1EP7QWidget", form)
widgets._ZN8QSpinBox9setSuffixERK7QString(field, string(" min"))
widgets._ZN8QSpinBox10setMinimumEi(field, 5)
run(form, "qt-spin", lambda: str(widgets._ZNK8QSpinBox5valueEv(field)))

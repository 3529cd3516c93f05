"""A Qt 6 spin box from 0 to 99 that shows a unit. It keeps its value in the file qt-spin."""
import ctypes as c

core, widgets = c.CDLL("libQt6Core.so.6"), c.CDLL("libQt6Widgets.so.6")
app, field, form = (c.create_string_buffer(256) for _ in range(3))
argc, argv = c.c_int(1), (c.c_char_p * 2)(b"Interval")
widgets._ZN12QApplicationC1ERiPPci(app, c.byref(argc), argv, 0x060000)
widgets._ZN7QWidgetC1EPS_6QFlagsIN2Qt10WindowTypeEE(form, None, 0)
widgets._ZN8QSpinBoxC1EP7QWidget(field, form)
# A QString is its owner, its UTF-16 text and its length.
text = c.create_string_buffer(" min".encode("utf-16-le"))
widgets._ZN8QSpinBox9setSuffixERK7QString(field, (c.c_int64 * 3)(0, c.addressof(text), 4))
widgets._ZN7QWidget4showEv(form)
value = widgets._ZNK8QSpinBox5valueEv

kept = None
wait_for_more_events = 4
while True:
    core._ZN16QCoreApplication13processEventsE6QFlagsIN10QEventLoop17ProcessEventsFlagEE(wait_for_more_events)
    if value(field) != kept:
        with open("qt-spin", "w") as file:
            file.write(str(kept := value(field)))

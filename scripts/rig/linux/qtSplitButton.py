"""A Qt 6 tool button with a menu beside it. The file qt-split says whether the button itself was pressed."""
import ctypes as c

core, widgets = c.CDLL("libQt6Core.so.6"), c.CDLL("libQt6Widgets.so.6")
app, button, menu, form, mark = (c.create_string_buffer(256) for _ in range(5))
argc, argv = c.c_int(1), (c.c_char_p * 2)(b"Split button")
widgets._ZN12QApplicationC1ERiPPci(app, c.byref(argc), argv, 0x060000)
widgets._ZN7QWidgetC1EPS_6QFlagsIN2Qt10WindowTypeEE(form, None, 0)
widgets._ZN11QToolButtonC1EP7QWidget(button, form)
widgets._ZN5QMenuC1EP7QWidget(menu, button)
widgets._ZN11QToolButton7setMenuEP5QMenu(button, menu)
menu_button_popup = 1
widgets._ZN11QToolButton12setPopupModeENS_19ToolButtonPopupModeE(button, menu_button_popup)
# A QSize is its width and its height.
widgets._ZN7QWidget6resizeERK5QSize(button, (c.c_int * 2)(120, 40))
# A click closes the window. Only a QMetaObject::Connection is written to `mark`.
core._ZN7QObject7connectEPKS_PKcS1_S3_N2Qt14ConnectionTypeE(mark, button, b"2clicked()", form, b"1close()", 0)
widgets._ZN7QWidget4showEv(form)

with open("qt-split", "w") as file:
    widgets._ZN12QApplication4execEv()
    file.write("pressed")

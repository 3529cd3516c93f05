"""A Qt 6 tool button with a menu beside it. The file qt-split says whether the button itself was pressed."""
from qt import c, core, new, resize, start, widgets

form = start("Split button")
button = new("_ZN11QToolButtonC1EP7QWidget", form)
widgets._ZN11QToolButton7setMenuEP5QMenu(button, new("_ZN5QMenuC1EP7QWidget", button))
menu_button_popup = 1
widgets._ZN11QToolButton12setPopupModeENS_19ToolButtonPopupModeE(button, menu_button_popup)
resize(button, 120, 40)
# A click closes the window.
connection = c.create_string_buffer(256)
core._ZN7QObject7connectEPKS_PKcS1_S3_N2Qt14ConnectionTypeE(connection, button, b"2clicked()", form, b"1close()", 0)
widgets._ZN7QWidget4showEv(form)

with open("qt-split", "w") as file:
    widgets._ZN12QApplication4execEv()
    file.write("pressed")

"""What the Qt 6 sample apps share. The rig has no Python binding for Qt, so they call its C++ names."""
import ctypes as c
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


def text_of(call, *args):
    call(text := (c.c_int64 * 3)(), *args)
    return c.string_at(text[1], 2 * text[2]).decode("utf-16-le")


def resize(widget, width, height):
    widgets._ZN7QWidget6resizeERK5QSize(widget, (c.c_int * 2)(width, height))


def start(title):
    """Gives the app's window, which is not shown yet."""
    argc, argv = c.c_int(1), (c.c_char_p * 2)(title.encode())
    kept_alive.extend([argc, argv])
    new("_ZN12QApplicationC1ERiPPci", c.byref(argc), argv, 0x060000)
    return new("_ZN7QWidgetC1EPS_6QFlagsIN2Qt10WindowTypeEE", None, 0)


def run(form, path, read):
    """Shows the window, and keeps the text that `read` gives in a file."""
    widgets._ZN7QWidget4showEv(form)
    kept = None
    wait_for_more_events = 4
    while True:
        core._ZN16QCoreApplication13processEventsE6QFlagsIN10QEventLoop17ProcessEventsFlagEE(wait_for_more_events)
        if (now := read()) != kept:
            with open(f"{path}.new", "w") as file:
                file.write(kept := now)
            os.replace(f"{path}.new", path)

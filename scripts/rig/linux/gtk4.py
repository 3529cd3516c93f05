"""Calls GTK 4 and libadwaita, for which the rig has no Python bindings."""
import ctypes as c

lib = c.CDLL("libadwaita-1.so.0")
handlers = []


def gtk(name, *args, gives=c.c_void_p):
    call = getattr(lib, name if name.startswith(("g_", "adw_")) else "gtk_" + name)
    call.restype = gives
    return c.c_void_p(call(*args)) if gives is c.c_void_p else call(*args)


def named(widget, name):
    label = 4  # GTK_ACCESSIBLE_PROPERTY_LABEL
    gtk("accessible_update_property", widget, label, name, -1)
    return widget


def on(widget, signal, handle):
    handlers.append(c.CFUNCTYPE(None)(handle))
    gtk("g_signal_connect_data", widget, signal, handlers[-1], None, None, 0)
    return widget

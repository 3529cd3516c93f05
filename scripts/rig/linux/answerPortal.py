"""Plays the user at the desktop: waits for the portal's dialog, and presses the controls that the arguments name."""
import sys
import time

from gi.repository import Gio, GLib

ROOT = ("org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root")


def call(bus, peer, path, interface, member, arguments=None):
    return bus.call_sync(peer, path, interface, member, arguments, None, 0, -1, None).unpack()[0]


address = call(Gio.bus_get_sync(Gio.BusType.SESSION), "org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus", "GetAddress")
flags = Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION
bus = Gio.DBusConnection.new_for_address_sync(address, flags)


def name_of(node):
    arguments = GLib.Variant("(ss)", ("org.a11y.atspi.Accessible", "Name"))
    return call(bus, *node, "org.freedesktop.DBus.Properties", "Get", arguments)


def children_of(node):
    return call(bus, *node, "org.a11y.atspi.Accessible", "GetChildren")


def all_in(node):
    return [each for child in children_of(node) for each in [child, *all_in(child)]]


def press(node):
    try:
        action = call(bus, *node, "org.a11y.atspi.Action", "GetName", GLib.Variant("(i)", (0,)))
        return action in ("click", "toggle") and call(
            bus, *node, "org.a11y.atspi.Action", "DoAction", GLib.Variant("(i)", (0,))
        )
    except GLib.Error:
        return False


def controls_named(name):
    try:
        portals = [app for app in children_of(ROOT) if name_of(app).startswith("xdg-desktop-portal")]
        return [node for app in portals for node in all_in(app) if name_of(node) == name]
    except GLib.Error:
        return []


for name in sys.argv[1:]:
    while not any(press(node) for node in controls_named(name)):
        time.sleep(0.1)

// Nobody sits at the rig's X server, yet it reports its idle keyboard and pointer whenever the pointer or the focus
// enters a window. Wine believes it, and so drops a Ctrl that SendInput holds, at a moment that depends on the load.
// Wine passes over each event that XFilterEvent claims. An event starts with its type.
enum { KeyPress = 2, KeymapNotify = 11 };

int XFilterEvent(const int *type, unsigned long window) { return *type >= KeyPress && *type <= KeymapNotify; }

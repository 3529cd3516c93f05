// The names of the controls of sample.c, and its log.
enum {
  NAME = 100,
  PASSWORD,
  DIGITS,
  READ_ONLY,
  NOTES,
  SUBSCRIBE,
  SMALL,
  LARGE,
  COLOUR,
  FRUIT,
  FILES,
  FOLDERS,
  TABS,
  VOLUME,
  CANVAS,
  SUBMIT,
  DISABLED,
  DIALOG,
  HANG,
  RENAME,
  MOVE,
  REMOVE,
  TARGET,
  STATUS,
  CLOCK,
  SAVE,
  EXIT,
  ABOUT,
  REFRESH,
  LAST,
  FIRST_BUTTON = 1000
};
static const char *names[] = {"name",     "password", "digits", "readOnly", "notes",  "subscribe", "small",  "large",
                              "colour",   "fruit",    "files",  "folders",  "tabs",   "volume",    "canvas", "submit",
                              "disabled", "dialog",   "hang",   "rename",   "move",   "remove",    "target", "status",
                              "clock",    "save",     "exit",   "about",    "refresh"};

static HWND form;
static FILE *logFile;

static HWND item(int id) { return GetDlgItem(form, id); }

static void putString(const WCHAR *text) {
  fputc('"', logFile);
  for (; *text; text++)
    fprintf(logFile, *text < 32 || *text > 126 || *text == '"' || *text == '\\' ? "\\u%04x" : "%c", *text);
  fputc('"', logFile);
}

static void putText(HWND window) {
  int size = GetWindowTextLengthW(window) + 1;
  WCHAR *text = calloc(size, sizeof(WCHAR));
  GetWindowTextW(window, text, size);
  putString(text);
  free(text);
}

static void putName(int id) {
  if (id >= NAME && id < LAST)
    fprintf(logFile, "\"%s\"", names[id - NAME]);
  else if (id >= FIRST_BUTTON)
    fprintf(logFile, "\"button%d\"", id - FIRST_BUTTON + 1);
  else
    fputs("\"window\"", logFile);
}

static void putValue(int id) {
  HWND control = item(id);
  WCHAR text[64] = L"";
  switch (id) {
    case SUBSCRIBE:
    case SMALL:
    case LARGE: fputs(Button_GetCheck(control) ? "true" : "false", logFile); break;
    case FRUIT:
      ListBox_GetText(control, ListBox_GetCurSel(control), text);
      putString(text);
      break;
    case FILES:
      ListView_GetItemText(control, ListView_GetNextItem(control, -1, LVNI_SELECTED), 0, text, 64);
      putString(text);
      break;
    case FOLDERS: {
      TVITEMW node = {TVIF_TEXT, TreeView_GetSelection(control), .pszText = text, .cchTextMax = 64};
      if (node.hItem) SendMessageW(control, TVM_GETITEMW, 0, (LPARAM)&node);
      putString(text);
      break;
    }
    case TABS: fprintf(logFile, "%d", TabCtrl_GetCurSel(control)); break;
    case VOLUME: fprintf(logFile, "%d", (int)SendMessageW(control, TBM_GETPOS, 0, 0)); break;
    case CANVAS:
      fprintf(logFile, "{\"x\":%d,\"y\":%d}", GetScrollPos(control, SB_HORZ), GetScrollPos(control, SB_VERT));
      break;
    default: putText(control);
  }
}

static void putRect(HWND window) {
  RECT r;
  GetWindowRect(window, &r);
  fprintf(logFile, "{\"x\":%ld,\"y\":%ld,\"width\":%ld,\"height\":%ld}", r.left, r.top, r.right - r.left,
          r.bottom - r.top);
}

static void begin(const char *event, int id) {
  fprintf(logFile, "{\"event\":\"%s\",\"control\":", event);
  putName(id);
}

static void end(void) {
  fputs("}\n", logFile);
  fflush(logFile);
}
static void logEvent(const char *event, int id) {
  begin(event, id);
  end();
}
static void logChange(int id) {
  begin("change", id);
  fputs(",\"value\":", logFile);
  putValue(id);
  end();
}

static void logState(void) {
  POINT cursor;
  GetCursorPos(&cursor);
  begin("state", 0);
  fprintf(logFile, ",\"pid\":%lu,\"windowId\":%lu,\"foreground\":%s,\"cursor\":{\"x\":%ld,\"y\":%ld},\"focus\":",
          GetCurrentProcessId(), HandleToUlong(form), GetForegroundWindow() == form ? "true" : "false", cursor.x,
          cursor.y);
  putName(GetDlgCtrlID(GetFocus()));
  fprintf(logFile, ",\"notesFirstLine\":%d,\"rects\":{\"window\":", Edit_GetFirstVisibleLine(item(NOTES)));
  putRect(form);
  for (int id = NAME; id < LAST; id++)
    if (item(id)) {
      fprintf(logFile, ",\"%s\":", names[id - NAME]);
      putRect(item(id));
    }
  fputs("},\"values\":{\"window\":", logFile);
  putText(form);
  for (int id = NAME; id < LAST; id++)
    if (item(id)) {
      fprintf(logFile, ",\"%s\":", names[id - NAME]);
      putValue(id);
    }
  fputc('}', logFile);
  end();
}

static void logInput(HWND window, UINT message, WPARAM w, LPARAM l) {
  static const char *mouse[] = {"move",    "leftDown",    "leftUp",     "leftDouble", "rightDown",
                                "rightUp", "rightDouble", "middleDown", "middleUp",   "middleDouble",
                                "wheel",   "xDown",       "xUp",        "xDouble",    "horizontalWheel"};
  int id = window == form ? 0 : GetDlgCtrlID(window);
  if (message >= WM_MOUSEMOVE && message <= WM_MOUSEHWHEEL) {
    BOOL wheel = message == WM_MOUSEWHEEL || message == WM_MOUSEHWHEEL;
    POINT client = {GET_X_LPARAM(l), GET_Y_LPARAM(l)}, screen = client;
    if (wheel)
      ScreenToClient(window, &client);
    else
      ClientToScreen(window, &screen);
    begin("mouse", id);
    fprintf(logFile, ",\"action\":\"%s\",\"x\":%ld,\"y\":%ld,\"screenX\":%ld,\"screenY\":%ld,\"keys\":%d,\"delta\":%d",
            mouse[message - WM_MOUSEMOVE], client.x, client.y, screen.x, screen.y, LOWORD(w),
            wheel ? GET_WHEEL_DELTA_WPARAM(w) : 0);
  } else if (message == WM_KEYDOWN || message == WM_SYSKEYDOWN || message == WM_KEYUP || message == WM_SYSKEYUP) {
    begin(message == WM_KEYDOWN || message == WM_SYSKEYDOWN ? "keyDown" : "keyUp", id);
    fprintf(logFile, ",\"key\":%d,\"extended\":%s", (int)w, HIWORD(l) & KF_EXTENDED ? "true" : "false");
    fprintf(logFile, ",\"ctrl\":%s,\"shift\":%s,\"alt\":%s", GetKeyState(VK_CONTROL) < 0 ? "true" : "false",
            GetKeyState(VK_SHIFT) < 0 ? "true" : "false", GetKeyState(VK_MENU) < 0 ? "true" : "false");
  } else if (message == WM_CHAR) {
    begin("char", id);
    fprintf(logFile, ",\"value\":\"\\u%04x\"", (int)w);
  } else
    return;
  end();
}

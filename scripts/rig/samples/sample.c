// A native Win32 form that writes down everything it receives, one JSON object a line.
// Usage: sample.exe LOG TITLE X Y BUTTONS. With BUTTONS above 0 the window holds only that many buttons.
// Creating LOG.ask makes it log a "state" line, once the messages already in its queue are handled.
#include <windows.h>
#include <windowsx.h>
#include <commctrl.h>
#include <stdio.h>

enum {
  NAME = 100, PASSWORD, DIGITS, READ_ONLY, NOTES, SUBSCRIBE, SMALL, LARGE, COLOUR, FRUIT, FILES, FOLDERS, TABS, VOLUME,
  CANVAS, SUBMIT, DISABLED, DIALOG, HANG, RENAME, MOVE, REMOVE, TARGET, STATUS, CLOCK, SAVE, EXIT, ABOUT, REFRESH, LAST,
  FIRST_BUTTON = 1000
};
static const char *names[] = {
  "name", "password", "digits", "readOnly", "notes", "subscribe", "small", "large", "colour", "fruit", "files", "folders",
  "tabs", "volume", "canvas", "submit", "disabled", "dialog", "hang", "rename", "move", "remove", "target", "status",
  "clock", "save", "exit", "about", "refresh"
};

static HWND form;
static FILE *logFile;
static WCHAR askFile[MAX_PATH], hangFile[MAX_PATH];

static HWND item(int id) { return GetDlgItem(form, id); }

static void putString(const WCHAR *text) {
  fputc('"', logFile);
  for (; *text; text++) fprintf(logFile, *text < 32 || *text > 126 || *text == '"' || *text == '\\' ? "\\u%04x" : "%c", *text);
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
  if (id >= NAME && id < LAST) fprintf(logFile, "\"%s\"", names[id - NAME]);
  else if (id >= FIRST_BUTTON) fprintf(logFile, "\"button%d\"", id - FIRST_BUTTON + 1);
  else fputs("\"window\"", logFile);
}

static void putValue(int id) {
  HWND control = item(id);
  WCHAR text[64] = L"";
  switch (id) {
    case SUBSCRIBE: case SMALL: case LARGE: fputs(Button_GetCheck(control) ? "true" : "false", logFile); break;
    case FRUIT: ListBox_GetText(control, ListBox_GetCurSel(control), text); putString(text); break;
    case FILES: ListView_GetItemText(control, ListView_GetNextItem(control, -1, LVNI_SELECTED), 0, text, 64); putString(text); break;
    case FOLDERS: {
      TVITEMW node = {TVIF_TEXT, TreeView_GetSelection(control), .pszText = text, .cchTextMax = 64};
      if (node.hItem) SendMessageW(control, TVM_GETITEMW, 0, (LPARAM)&node);
      putString(text);
      break;
    }
    case TABS: fprintf(logFile, "%d", TabCtrl_GetCurSel(control)); break;
    case VOLUME: fprintf(logFile, "%d", (int)SendMessageW(control, TBM_GETPOS, 0, 0)); break;
    case CANVAS: fprintf(logFile, "{\"x\":%d,\"y\":%d}", GetScrollPos(control, SB_HORZ), GetScrollPos(control, SB_VERT)); break;
    default: putText(control);
  }
}

static void putRect(HWND window) {
  RECT r;
  GetWindowRect(window, &r);
  fprintf(logFile, "{\"x\":%ld,\"y\":%ld,\"width\":%ld,\"height\":%ld}", r.left, r.top, r.right - r.left, r.bottom - r.top);
}

static void begin(const char *event, int id) {
  fprintf(logFile, "{\"event\":\"%s\",\"control\":", event);
  putName(id);
}

static void end(void) { fputs("}\n", logFile); fflush(logFile); }
static void logEvent(const char *event, int id) { begin(event, id); end(); }
static void logChange(int id) { begin("change", id); fputs(",\"value\":", logFile); putValue(id); end(); }

static void logState(void) {
  POINT cursor;
  GetCursorPos(&cursor);
  begin("state", 0);
  fprintf(logFile, ",\"pid\":%lu,\"windowId\":%lu,\"foreground\":%s,\"cursor\":{\"x\":%ld,\"y\":%ld},\"focus\":", GetCurrentProcessId(),
    HandleToUlong(form), GetForegroundWindow() == form ? "true" : "false", cursor.x, cursor.y);
  putName(GetDlgCtrlID(GetFocus()));
  fprintf(logFile, ",\"notesFirstLine\":%d,\"rects\":{\"window\":", Edit_GetFirstVisibleLine(item(NOTES)));
  putRect(form);
  for (int id = NAME; id < LAST; id++) if (item(id)) { fprintf(logFile, ",\"%s\":", names[id - NAME]); putRect(item(id)); }
  fputs("},\"values\":{\"window\":", logFile);
  putText(form);
  for (int id = NAME; id < LAST; id++) if (item(id)) { fprintf(logFile, ",\"%s\":", names[id - NAME]); putValue(id); }
  fputc('}', logFile);
  end();
}

static void logInput(HWND window, UINT message, WPARAM w, LPARAM l) {
  static const char *mouse[] = {"move", "leftDown", "leftUp", "leftDouble", "rightDown", "rightUp", "rightDouble", "middleDown",
    "middleUp", "middleDouble", "wheel", "xDown", "xUp", "xDouble", "horizontalWheel"};
  int id = window == form ? 0 : GetDlgCtrlID(window);
  if (message >= WM_MOUSEMOVE && message <= WM_MOUSEHWHEEL) {
    BOOL wheel = message == WM_MOUSEWHEEL || message == WM_MOUSEHWHEEL;
    POINT client = {GET_X_LPARAM(l), GET_Y_LPARAM(l)}, screen = client;
    if (wheel) ScreenToClient(window, &client);
    else ClientToScreen(window, &screen);
    begin("mouse", id);
    fprintf(logFile, ",\"action\":\"%s\",\"x\":%ld,\"y\":%ld,\"screenX\":%ld,\"screenY\":%ld,\"keys\":%d,\"delta\":%d",
      mouse[message - WM_MOUSEMOVE], client.x, client.y, screen.x, screen.y, LOWORD(w), wheel ? GET_WHEEL_DELTA_WPARAM(w) : 0);
  } else if (message == WM_KEYDOWN || message == WM_SYSKEYDOWN || message == WM_KEYUP || message == WM_SYSKEYUP) {
    begin(message == WM_KEYDOWN || message == WM_SYSKEYDOWN ? "keyDown" : "keyUp", id);
    fprintf(logFile, ",\"key\":%d,\"extended\":%s", (int)w, HIWORD(l) & KF_EXTENDED ? "true" : "false");
    fprintf(logFile, ",\"ctrl\":%s,\"shift\":%s,\"alt\":%s", GetKeyState(VK_CONTROL) < 0 ? "true" : "false",
      GetKeyState(VK_SHIFT) < 0 ? "true" : "false", GetKeyState(VK_MENU) < 0 ? "true" : "false");
  } else if (message == WM_CHAR) {
    begin("char", id);
    fprintf(logFile, ",\"value\":\"\\u%04x\"", (int)w);
  } else return;
  end();
}

static void scrollCanvas(int bar, int request, int notches) {
  int position = GetScrollPos(item(CANVAS), bar) + notches * 30;
  static const int steps[] = {[SB_LINEUP] = -10, [SB_LINEDOWN] = 10, [SB_PAGEUP] = -100, [SB_PAGEDOWN] = 100, [SB_TOP] = -1000, [SB_BOTTOM] = 1000, [SB_ENDSCROLL] = 0};
  if (LOWORD(request) == SB_THUMBPOSITION || LOWORD(request) == SB_THUMBTRACK) position = HIWORD(request);
  else if (LOWORD(request) <= SB_ENDSCROLL) position += steps[LOWORD(request)];
  SetScrollPos(item(CANVAS), bar, position, TRUE);
  logChange(CANVAS);
}

static LRESULT CALLBACK canvasProc(HWND window, UINT message, WPARAM w, LPARAM l) {
  if (message == WM_VSCROLL || message == WM_HSCROLL) scrollCanvas(message == WM_VSCROLL ? SB_VERT : SB_HORZ, w, 0);
  else if (message == WM_MOUSEWHEEL) scrollCanvas(SB_VERT, SB_ENDSCROLL, -GET_WHEEL_DELTA_WPARAM(w) / WHEEL_DELTA);
  else if (message == WM_MOUSEHWHEEL) scrollCanvas(SB_HORZ, SB_ENDSCROLL, GET_WHEEL_DELTA_WPARAM(w) / WHEEL_DELTA);
  else return DefWindowProcW(window, message, w, l);
  return 0;
}

static LRESULT CALLBACK spy(HWND window, UINT message, WPARAM w, LPARAM l, UINT_PTR id, DWORD_PTR data) {
  logInput(window, message, w, l);
  return DefSubclassProc(window, message, w, l);
}

static HWND add(int id, const WCHAR *class, const WCHAR *text, DWORD style, int x, int y, int width, int height) {
  HWND control = CreateWindowW(class, text, WS_CHILD | WS_VISIBLE | style, x, y, width, height, form, (HMENU)(INT_PTR)id, NULL, NULL);
  SetWindowFont(control, GetStockObject(DEFAULT_GUI_FONT), FALSE);
  SetWindowSubclass(control, spy, 0, 0);
  return control;
}

static HWND field(int id, const WCHAR *label, const WCHAR *class, DWORD style, int x, int y, int height) {
  add(-1, WC_STATICW, label, 0, x, y + 3, 70, 18);
  return add(id, class, L"", WS_TABSTOP | WS_BORDER | style, x + 75, y, 230, height);
}

static HTREEITEM addNode(HTREEITEM parent, WCHAR *text) {
  TVINSERTSTRUCTW node = {parent, TVI_LAST, .item = {TVIF_TEXT, .pszText = text}};
  return TreeView_InsertItem(item(FOLDERS), &node);
}

static void addControls(void) {
  field(NAME, L"Name", WC_EDITW, ES_AUTOHSCROLL, 10, 10, 22);
  field(PASSWORD, L"Password", WC_EDITW, ES_AUTOHSCROLL | ES_PASSWORD, 10, 40, 22);
  Edit_LimitText(field(DIGITS, L"Digits", WC_EDITW, ES_NUMBER, 10, 70, 22), 5);
  SetWindowTextW(field(READ_ONLY, L"Read only", WC_EDITW, ES_READONLY, 10, 100, 22), L"Fixed \u4f60\u597d");
  Edit_LimitText(field(NOTES, L"Notes", WC_EDITW, ES_MULTILINE | ES_WANTRETURN | ES_AUTOVSCROLL | WS_VSCROLL, 10, 130, 90), 0);
  add(SUBSCRIBE, WC_BUTTONW, L"Subscribe", WS_TABSTOP | BS_AUTOCHECKBOX, 85, 228, 80, 20);
  Button_SetCheck(add(SMALL, WC_BUTTONW, L"Small", WS_TABSTOP | WS_GROUP | BS_AUTORADIOBUTTON, 180, 228, 60, 20), BST_CHECKED);
  add(LARGE, WC_BUTTONW, L"Large", BS_AUTORADIOBUTTON, 250, 228, 60, 20);
  field(COLOUR, L"Colour", WC_COMBOBOXW, WS_GROUP | CBS_DROPDOWNLIST, 10, 255, 120);
  field(FRUIT, L"Fruit", WC_LISTBOXW, LBS_NOTIFY | WS_VSCROLL, 10, 288, 70);
  field(FILES, L"Files", WC_LISTVIEWW, LVS_REPORT | LVS_SINGLESEL | LVS_SHOWSELALWAYS, 335, 10, 90);
  field(FOLDERS, L"Folders", WC_TREEVIEWW, TVS_HASBUTTONS | TVS_HASLINES | TVS_LINESATROOT | TVS_SHOWSELALWAYS, 335, 108, 80);
  field(TABS, L"Tabs", WC_TABCONTROLW, 0, 335, 196, 28);
  field(VOLUME, L"Volume", TRACKBAR_CLASSW, 0, 335, 230, 28);
  field(CANVAS, L"Canvas", L"FarhandCanvas", WS_VSCROLL | WS_HSCROLL, 335, 266, 92);
  for (int bar = SB_HORZ; bar <= SB_VERT; bar++) SetScrollRange(item(CANVAS), bar, 0, 1000, FALSE);

  WCHAR *colours[] = {L"Red", L"Green", L"Blue"}, *files[] = {L"a.txt", L"b.txt", L"c.txt"}, *tabs[] = {L"General", L"Advanced", L"About"};
  WCHAR *fruit[] = {L"Apple", L"Banana", L"Cherry", L"Date", L"Elderberry", L"Fig", L"Grape", L"Kiwi", L"Lemon", L"Mango"};
  SendMessageW(item(FILES), LVM_INSERTCOLUMNW, 0, (LPARAM)&(LVCOLUMNW){LVCF_TEXT | LVCF_WIDTH, .cx = 200, .pszText = L"File"});
  for (int i = 0; i < 3; i++) {
    SendMessageW(item(COLOUR), CB_ADDSTRING, 0, (LPARAM)colours[i]);
    SendMessageW(item(FILES), LVM_INSERTITEMW, 0, (LPARAM)&(LVITEMW){LVIF_TEXT, i, .pszText = files[i]});
    SendMessageW(item(TABS), TCM_INSERTITEMW, i, (LPARAM)&(TCITEMW){TCIF_TEXT, .pszText = tabs[i]});
  }
  for (int i = 0; i < 10; i++) SendMessageW(item(FRUIT), LB_ADDSTRING, 0, (LPARAM)fruit[i]);
  SendMessageW(item(COLOUR), CB_SETCURSEL, 0, 0);
  addNode(addNode(TVI_ROOT, L"Documents"), L"Letters");
  addNode(TVI_ROOT, L"Pictures");

  WCHAR *buttons[] = {L"Submit", L"Disabled", L"Open dialog", L"Hang", L"Rename target", L"Move target", L"Remove target", L"Target"};
  for (int i = 0; i < 8; i++) add(SUBMIT + i, WC_BUTTONW, buttons[i], WS_TABSTOP, 10 + i % 4 * 130, 370 + i / 4 * 34, 120, 26);
  EnableWindow(item(DISABLED), FALSE);
  add(STATUS, WC_STATICW, L"Ready", 0, 10, 445, 400, 18);
  add(CLOCK, WC_STATICW, L"", 0, 560, 445, 80, 18);

  HMENU bar = CreateMenu(), file = CreatePopupMenu(), help = CreatePopupMenu();
  AppendMenuW(file, MF_STRING, SAVE, L"&Save\tCtrl+S");
  AppendMenuW(file, MF_STRING, EXIT, L"E&xit");
  AppendMenuW(help, MF_STRING, ABOUT, L"&About");
  AppendMenuW(bar, MF_POPUP, (UINT_PTR)file, L"&File");
  AppendMenuW(bar, MF_POPUP, (UINT_PTR)help, L"&Help");
  SetMenu(form, bar);
}

static void press(int id) {
  WCHAR text[256] = L"Submitted: ";
  logEvent("click", id);
  switch (id) {
    case SUBSCRIBE: case SMALL: case LARGE: logChange(id); break;
    case SUBMIT: GetWindowTextW(item(NAME), text + wcslen(text), 200); SetWindowTextW(item(STATUS), text); break;
    case SAVE: SetWindowTextW(item(STATUS), L"Saved"); break;
    case DIALOG: case ABOUT: logEvent(MessageBoxW(form, L"Are you sure?", L"Confirm", MB_OKCANCEL) == IDOK ? "dialogOk" : "dialogCancel", id); break;
    case HANG: while (!DeleteFileW(hangFile)) Sleep(50); break;
    case RENAME: SetWindowTextW(item(TARGET), L"Delete everything"); break;
    case MOVE: SetWindowPos(item(TARGET), NULL, 530, 370, 0, 0, SWP_NOSIZE | SWP_NOZORDER); break;
    case REMOVE: DestroyWindow(item(TARGET)); break;
    case EXIT: DestroyWindow(form); break;
  }
}

static LRESULT CALLBACK formProc(HWND window, UINT message, WPARAM w, LPARAM l) {
  int id = LOWORD(w), code = HIWORD(w);
  NMHDR *notice = (NMHDR *)l;
  if (form) logInput(window, message, w, l);
  switch (message) {
    case WM_COMMAND:
      if (id >= NAME && id <= NOTES) { if (code == EN_CHANGE && id != READ_ONLY) logChange(id); }
      else if (id == COLOUR || id == FRUIT) { if (code == CBN_SELCHANGE) logChange(id); }
      else if (id >= NAME && (code == BN_CLICKED || !l)) press(id);
      return 0;
    case WM_NOTIFY:
      if (notice->code == TCN_SELCHANGE || notice->code == TVN_SELCHANGEDW) logChange(notice->idFrom);
      if (notice->code == LVN_ITEMCHANGED && ((NMLISTVIEW *)l)->uNewState & LVIS_SELECTED) logChange(FILES);
      if (notice->code == TVN_ITEMEXPANDEDW) logEvent(((NMTREEVIEWW *)l)->action == TVE_EXPAND ? "expand" : "collapse", FOLDERS);
      break;
    case WM_HSCROLL: logChange(VOLUME); return 0;
    case WM_CONTEXTMENU: {
      HMENU menu = CreatePopupMenu();
      AppendMenuW(menu, MF_STRING, REFRESH, L"Refresh");
      logEvent("contextMenu", GetDlgCtrlID((HWND)w));
      TrackPopupMenu(menu, 0, GET_X_LPARAM(l), GET_Y_LPARAM(l), 0, window, NULL);
      return DestroyMenu(menu);
    }
    case WM_TIMER:
      if (w == CLOCK) {
        WCHAR time[32];
        GetTimeFormatW(LOCALE_INVARIANT, 0, NULL, NULL, time, 32);
        SetWindowTextW(item(CLOCK), time);
      } else if (DeleteFileW(askFile)) logState();
      return 0;
    case WM_DESTROY: logEvent("closed", 0); PostQuitMessage(0); return 0;
  }
  return DefWindowProcW(window, message, w, l);
}

int wmain(int count, WCHAR **given) {
  WCHAR *arguments[] = {NULL, L"NUL", L"Farhand sample", L"100", L"100", L"0"};
  for (int i = 1; i < count && i < 6; i++) arguments[i] = given[i];
  logFile = _wfopen(arguments[1], L"ab");
  swprintf(askFile, MAX_PATH, L"%ls.ask", arguments[1]);
  swprintf(hangFile, MAX_PATH, L"%ls.resume", arguments[1]);
  int buttons = _wtoi(arguments[5]), columns = buttons > 400 ? 70 : 10, width = buttons > 400 ? 24 : 80, height = buttons > 400 ? 12 : 22;

  InitCommonControls();
  HCURSOR arrow = LoadCursorW(NULL, IDC_ARROW);
  RegisterClassW(&(WNDCLASSW){CS_DBLCLKS, formProc, .hCursor = arrow, .hbrBackground = (HBRUSH)(COLOR_BTNFACE + 1), .lpszClassName = L"FarhandSample"});
  RegisterClassW(&(WNDCLASSW){CS_DBLCLKS, canvasProc, .hCursor = arrow, .hbrBackground = CreateSolidBrush(RGB(0, 120, 215)), .lpszClassName = L"FarhandCanvas"});
  form = CreateWindowW(L"FarhandSample", arguments[2], WS_OVERLAPPEDWINDOW, _wtoi(arguments[3]), _wtoi(arguments[4]),
    buttons ? columns * width + 20 : 670, buttons ? (buttons / columns + 1) * height + 40 : 525, NULL, NULL, NULL, NULL);
  if (!buttons) addControls();
  for (int i = 0; i < buttons; i++) {
    WCHAR text[32];
    swprintf(text, 32, L"Button %d", i + 1);
    add(FIRST_BUTTON + i, WC_BUTTONW, text, 0, i % columns * width, i / columns * height, width, height);
  }
  ShowWindow(form, SW_SHOWNORMAL);
  SetForegroundWindow(form);
  SetFocus(item(NAME));
  SetTimer(form, CLOCK, 1000, NULL);
  SetTimer(form, STATUS, 50, NULL);

  HACCEL shortcuts = CreateAcceleratorTableW(&(ACCEL){FCONTROL | FVIRTKEY, 'S', SAVE}, 1);
  for (MSG message; GetMessageW(&message, NULL, 0, 0) > 0;) {
    if (TranslateAcceleratorW(form, shortcuts, &message) || IsDialogMessageW(form, &message)) continue;
    TranslateMessage(&message);
    DispatchMessageW(&message);
  }
  return 0;
}

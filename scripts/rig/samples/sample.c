// A native Win32 form that writes down everything it receives, one JSON object a line.
// Usage: sample.exe LOG TITLE X Y BUTTONS. With BUTTONS above 0 the window holds only that many buttons.
// Creating LOG.ask makes it log a "state" line, once the messages already in its queue are handled.
#include <windows.h>
#include <windowsx.h>
#include <commctrl.h>
#include <stdio.h>

#include "witness.h"
#include "controls.h"

static WCHAR askFile[MAX_PATH], hangFile[MAX_PATH];

static void scrollCanvas(int bar, int request, int notches) {
  int position = GetScrollPos(item(CANVAS), bar) + notches * 30;
  static const int steps[] = {[SB_LINEUP] = -10, [SB_LINEDOWN] = 10, [SB_PAGEUP] = -100, [SB_PAGEDOWN] = 100,
                              [SB_TOP] = -1000,  [SB_BOTTOM] = 1000, [SB_ENDSCROLL] = 0};
  if (LOWORD(request) == SB_THUMBPOSITION || LOWORD(request) == SB_THUMBTRACK)
    position = HIWORD(request);
  else if (LOWORD(request) <= SB_ENDSCROLL)
    position += steps[LOWORD(request)];
  SetScrollPos(item(CANVAS), bar, position, TRUE);
  logChange(CANVAS);
}

static LRESULT CALLBACK canvasProc(HWND window, UINT message, WPARAM w, LPARAM l) {
  if (message == WM_VSCROLL || message == WM_HSCROLL)
    scrollCanvas(message == WM_VSCROLL ? SB_VERT : SB_HORZ, w, 0);
  else if (message == WM_MOUSEWHEEL)
    scrollCanvas(SB_VERT, SB_ENDSCROLL, -GET_WHEEL_DELTA_WPARAM(w) / WHEEL_DELTA);
  else if (message == WM_MOUSEHWHEEL)
    scrollCanvas(SB_HORZ, SB_ENDSCROLL, GET_WHEEL_DELTA_WPARAM(w) / WHEEL_DELTA);
  else
    return DefWindowProcW(window, message, w, l);
  return 0;
}

static void press(int id) {
  WCHAR text[256] = L"Submitted: ";
  logEvent("click", id);
  switch (id) {
    case SUBSCRIBE:
    case SMALL:
    case LARGE: logChange(id); break;
    case SUBMIT:
      GetWindowTextW(item(NAME), text + wcslen(text), 200);
      SetWindowTextW(item(STATUS), text);
      break;
    case SAVE: SetWindowTextW(item(STATUS), L"Saved"); break;
    case DIALOG:
    case ABOUT:
      logEvent(MessageBoxW(form, L"Are you sure?", L"Confirm", MB_OKCANCEL) == IDOK ? "dialogOk" : "dialogCancel", id);
      break;
    case HANG:
      while (!DeleteFileW(hangFile)) Sleep(50);
      break;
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
      if (id >= NAME && id <= NOTES) {
        if (code == EN_CHANGE && id != READ_ONLY) logChange(id);
      } else if (id == COLOUR || id == FRUIT) {
        if (code == CBN_SELCHANGE) logChange(id);
      } else if (id >= NAME && (code == BN_CLICKED || !l))
        press(id);
      return 0;
    case WM_NOTIFY:
      if (notice->code == TCN_SELCHANGE || notice->code == TVN_SELCHANGEDW) logChange(notice->idFrom);
      if (notice->code == LVN_ITEMCHANGED && ((NMLISTVIEW *)l)->uNewState & LVIS_SELECTED) logChange(FILES);
      if (notice->code == TVN_ITEMEXPANDEDW)
        logEvent(((NMTREEVIEWW *)l)->action == TVE_EXPAND ? "expand" : "collapse", FOLDERS);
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
      } else if (DeleteFileW(askFile))
        logState();
      return 0;
    case WM_DESTROY:
      logEvent("closed", 0);
      PostQuitMessage(0);
      return 0;
  }
  return DefWindowProcW(window, message, w, l);
}

int wmain(int count, WCHAR **given) {
  WCHAR *arguments[] = {NULL, L"NUL", L"Farhand sample", L"100", L"100", L"0"};
  for (int i = 1; i < count && i < 6; i++) arguments[i] = given[i];
  logFile = _wfopen(arguments[1], L"ab");
  swprintf(askFile, MAX_PATH, L"%ls.ask", arguments[1]);
  swprintf(hangFile, MAX_PATH, L"%ls.resume", arguments[1]);
  int buttons = _wtoi(arguments[5]), columns = buttons > 400 ? 70 : 10, width = buttons > 400 ? 24 : 80,
      height = buttons > 400 ? 12 : 22;

  InitCommonControls();
  HCURSOR arrow = LoadCursorW(NULL, IDC_ARROW);
  RegisterClassW(&(WNDCLASSW){CS_DBLCLKS, formProc, .hCursor = arrow, .hbrBackground = (HBRUSH)(COLOR_BTNFACE + 1),
                              .lpszClassName = L"FarhandSample"});
  RegisterClassW(&(WNDCLASSW){CS_DBLCLKS, canvasProc, .hCursor = arrow,
                              .hbrBackground = CreateSolidBrush(RGB(0, 120, 215)), .lpszClassName = L"FarhandCanvas"});
  form = CreateWindowW(L"FarhandSample", arguments[2], WS_OVERLAPPEDWINDOW, _wtoi(arguments[3]), _wtoi(arguments[4]),
                       buttons ? columns * width + 20 : 670, buttons ? (buttons / columns + 1) * height + 40 : 525,
                       NULL, NULL, NULL, NULL);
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

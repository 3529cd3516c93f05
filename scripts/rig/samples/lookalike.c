// Windows with the class names and habits of those in Windows 11 and its apps, which cannot run here.
// Usage: lookalike.exe LOG, then for each window: CLASS TITLE STYLE PARENT X Y WIDTH HEIGHT DELAY_MS.
// PARENT is the number of an earlier window, from 1, or 0. Each window logs the input that it gets.
#include <stdio.h>
#include <windows.h>
#include <commctrl.h>

static const WCHAR *logPath;
static WNDPROC editProcedure;

static void note(HWND window, const char *what) {
  char name[100];
  GetClassNameA(window, name, sizeof name);
  FILE *log = _wfopen(logPath, L"ab");
  fprintf(log, "%s %s\n", name, what);
  fclose(log);
}

static LRESULT CALLBACK plain(HWND window, UINT message, WPARAM w, LPARAM l) {
  if (message == WM_KEYDOWN) note(window, "key");
  if (message == WM_CLOSE) note(window, "close");
  if (message == WM_GETOBJECT && l == 1) note(window, "woken");
  if (message == WM_NOTIFY && ((NMHDR *)l)->code == NM_CLICK) note(window, "click");
  // A frame hands the focus to its first child, and only once it is active.
  if (message == WM_SETFOCUS && GetWindow(window, GW_CHILD)) SetFocus(GetWindow(window, GW_CHILD));
  return DefWindowProcW(window, message, w, l);
}

// Notepad's editor gets Unicode keys wrong.
static LRESULT CALLBACK notepad(HWND window, UINT message, WPARAM w, LPARAM l) {
  return CallWindowProcW(editProcedure, window, message, message == WM_CHAR ? '?' : w, l);
}

static void define(const WCHAR *name) {
  WNDCLASSW kind = {.lpfnWndProc = plain, .hbrBackground = (HBRUSH)(COLOR_WINDOW + 1)};
  if (GetClassInfoW(NULL, name, &(WNDCLASSW){0})) return;
  if (!wcscmp(name, L"RichEditD2DPT")) {
    GetClassInfoW(NULL, L"Edit", &kind);
    editProcedure = kind.lpfnWndProc;
    kind.lpfnWndProc = notepad;
  }
  kind.lpszClassName = name;
  RegisterClassW(&kind);
}

static void serve(DWORD ms) {
  for (ULONGLONG end = GetTickCount64() + ms; GetTickCount64() < end; MsgWaitForMultipleObjects(0, NULL, FALSE, 50, QS_ALLINPUT)) {
    for (MSG message; PeekMessageW(&message, NULL, 0, 0, PM_REMOVE); DispatchMessageW(&message)) TranslateMessage(&message);
  }
}

int WINAPI wWinMain(HINSTANCE instance, HINSTANCE previous, WCHAR *line, int show) {
  HWND windows[16] = {NULL};
  if (__argc < 2) return 0;
  logPath = __wargv[1];
  InitCommonControls();
  for (int count = 1; 2 + 9 * count <= __argc && count < 16; count++) {
    WCHAR **arg = __wargv + 2 + 9 * (count - 1);
    serve(_wtoi(arg[8]));
    define(arg[0]);
    HWND made = windows[count] = CreateWindowW(arg[0], arg[1], wcstoul(arg[2], NULL, 10) | WS_VISIBLE, _wtoi(arg[4]), _wtoi(arg[5]),
      _wtoi(arg[6]), _wtoi(arg[7]), windows[_wtoi(arg[3])], NULL, NULL, NULL);
    if (GetParent(made) && GetFocus() == GetParent(made)) SetFocus(made);
    if (wcscmp(arg[0], WC_TREEVIEWW)) continue;
    for (WCHAR **folder = (WCHAR *[]){L"Desktop", L"Documents", NULL}; *folder; folder++) {
      SendMessageW(made, TVM_INSERTITEMW, 0, (LPARAM) & (TVINSERTSTRUCTW){.hInsertAfter = TVI_LAST, .item = {.mask = TVIF_TEXT, .pszText = *folder}});
    }
  }
  note(windows[1], "ready");
  serve(INFINITE);
  return 0;
}

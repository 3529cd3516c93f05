// A person's mouse and keyboard, with none of the helper's code. It does each line of stdin, and answers with an empty one.
#include <stdio.h>
#include <string.h>
#include <windows.h>

static void key(int code, int down) {
  int extended = code >= VK_PRIOR && code <= VK_DELETE;
  keybd_event(code, MapVirtualKeyW(code, MAPVK_VK_TO_VSC), (extended ? KEYEVENTF_EXTENDEDKEY : 0) | (down ? 0 : KEYEVENTF_KEYUP), 0);
}

static void character(WCHAR wanted) {
  int found = VkKeyScanW(wanted), shift = found & 0x100;
  if (shift) key(VK_SHIFT, 1);
  key(found & 0xFF, 1);
  key(found & 0xFF, 0);
  if (shift) key(VK_SHIFT, 0);
}

static void move(int x, int y) {
  int width = GetSystemMetrics(SM_CXSCREEN), height = GetSystemMetrics(SM_CYSCREEN);
  mouse_event(MOUSEEVENTF_MOVE | MOUSEEVENTF_ABSOLUTE, (x * 65536 + width - 1) / width, (y * 65536 + height - 1) / height, 0, 0);
}

static void raise(HWND window) {
  SetForegroundWindow(window);
  SetWindowPos(window, HWND_TOP, 0, 0, 0, 0, SWP_NOMOVE | SWP_NOSIZE);
}

int wmain(void) {
  char line[256], verb[16];
  while (fgets(line, sizeof line, stdin)) {
    int a = 0, b = 0;
    sscanf(line, "%15s %d %d", verb, &a, &b);
    if (!strcmp(verb, "move")) move(a, b);
    else if (!strcmp(verb, "left")) mouse_event(a ? MOUSEEVENTF_LEFTDOWN : MOUSEEVENTF_LEFTUP, 0, 0, 0, 0);
    else if (!strcmp(verb, "right")) mouse_event(a ? MOUSEEVENTF_RIGHTDOWN : MOUSEEVENTF_RIGHTUP, 0, 0, 0, 0);
    else if (!strcmp(verb, "key")) key(a, b);
    else if (!strcmp(verb, "character")) character(a);
    else if (!strcmp(verb, "raise")) raise((HWND)(INT_PTR)a);
    else return 1;
    puts("");
    fflush(stdout);
  }
  return 0;
}

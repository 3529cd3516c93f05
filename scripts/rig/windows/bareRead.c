// The least that a read of a window costs: a loop that asks Windows for the same facts, and one copy of its pixels.
// For each line of stdin it prints how many controls it has found.
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

static int visit(HWND parent) {
  int count = 0;
  for (HWND child = GetWindow(parent, GW_CHILD); child; child = GetWindow(child, GW_HWNDNEXT)) {
    WCHAR text[1001];
    RECT rect;
    if (!(GetWindowLongW(child, GWL_STYLE) & WS_VISIBLE)) continue;
    GetClassNameW(child, text, 128);
    InternalGetWindowText(child, text, ARRAYSIZE(text));
    GetWindowLongW(child, GWL_ID);
    GetWindowRect(child, &rect);
    count += 1 + visit(child);
  }
  return count;
}

static void capture(HWND window) {
  RECT rect;
  void *pixels;
  GetWindowRect(window, &rect);
  int width = rect.right - rect.left, height = rect.bottom - rect.top;
  BITMAPINFO format = {{sizeof format.bmiHeader, width, -height, 1, 32}};
  HDC screen = GetDC(NULL), memory = CreateCompatibleDC(screen);
  HBITMAP bitmap = CreateDIBSection(screen, &format, DIB_RGB_COLORS, &pixels, NULL, 0);
  SelectObject(memory, bitmap);
  BitBlt(memory, 0, 0, width, height, screen, rect.left, rect.top, SRCCOPY);
  DeleteDC(memory);
  DeleteObject(bitmap);
  ReleaseDC(NULL, screen);
}

int wmain(int count, WCHAR **arguments) {
  HWND window = (HWND)(INT_PTR)_wtoi(arguments[1]);
  for (char line[8]; fgets(line, sizeof line, stdin); fflush(stdout)) {
    capture(window);
    printf("%d\n", visit(window));
  }
  return 0;
}

// Gives the input to a Winlogon desktop, as the lock screen and a UAC prompt do, until standard input closes.
#include <windows.h>
#include <stdio.h>

int wmain(void) {
  HDESK user = OpenInputDesktop(0, FALSE, GENERIC_ALL);
  if (!SwitchDesktop(CreateDesktopW(L"Winlogon", NULL, NULL, 0, GENERIC_ALL, NULL))) return 1;
  puts("locked");
  fflush(stdout);
  getchar();
  return !SwitchDesktop(user);
}

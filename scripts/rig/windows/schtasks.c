// Stands in for schtasks.exe. Like the real one it only talks to a service, here scheduler/serve.ts.
// Request: the working folder and the arguments, UTF-16, each ended by a NUL. Reply: one digit of exit code, then text.
#include <windows.h>
#include <stdio.h>

int wmain(int count, WCHAR **arguments) {
  WCHAR draft[MAX_PATH], request[MAX_PATH], reply[MAX_PATH], folder[MAX_PATH];
  swprintf(draft, MAX_PATH, L"C:\\rig\\scheduler\\%lu", GetCurrentProcessId());
  swprintf(request, MAX_PATH, L"%ls.request", draft);
  swprintf(reply, MAX_PATH, L"%ls.reply", draft);
  GetCurrentDirectoryW(MAX_PATH, folder);
  arguments[0] = folder;

  FILE *file = _wfopen(draft, L"wb");
  for (int i = 0; i < count; i++) fwrite(arguments[i], sizeof(WCHAR), wcslen(arguments[i]) + 1, file);
  fclose(file);
  MoveFileW(draft, request);

  while (!(file = _wfopen(reply, L"rb"))) Sleep(5);
  int exitCode = fgetc(file) - '0';
  for (int byte; (byte = fgetc(file)) != EOF;) fputc(byte, exitCode ? stderr : stdout);
  fclose(file);
  DeleteFileW(reply);
  return exitCode;
}

// Starts the command line in RIG_COMMAND the way that Windows would: with a hidden console (PowerShell does nothing
// without one), Windows pipes (node.exe cannot use Unix ones) and a job that ends with this program.
//   RIG_FOLDER     the working folder
//   RIG_SESSION_0  on a desktop of its own, from which the user's windows cannot be seen
//   RIG_TASK       as a scheduled task: no pipes, variables expanded, and its children outlive it
// Given a file name instead, it creates that file and holds the desktop open.
#include <windows.h>
#include <stdio.h>

#define LONGEST 32768

typedef struct {
  HANDLE from, to;
} Pump;

static DWORD WINAPI pump(void *argument) {
  Pump *ends = argument;
  char buffer[65536];
  DWORD count;
  while (ReadFile(ends->from, buffer, sizeof buffer, &count, NULL) && count &&
         WriteFile(ends->to, buffer, count, &count, NULL)) {
  }
  CloseHandle(ends->to);
  return 0;
}

// Returns the child's end of a pipe that a thread joins to one of our standard handles.
static HANDLE relay(DWORD which, HANDLE *thread) {
  HANDLE reader, writer;
  CreatePipe(&reader, &writer, NULL, 65536);
  Pump *ends = malloc(sizeof *ends);
  BOOL input = which == STD_INPUT_HANDLE;
  *ends = input ? (Pump){GetStdHandle(which), writer} : (Pump){reader, GetStdHandle(which)};
  SetHandleInformation(GetStdHandle(which), HANDLE_FLAG_INHERIT, 0);
  SetHandleInformation(input ? reader : writer, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  *thread = CreateThread(NULL, 0, pump, ends, 0, NULL);
  return input ? reader : writer;
}

// Reads a variable and hides it from the child.
static BOOL take(const WCHAR *name, WCHAR *value, BOOL expand) {
  static WCHAR raw[LONGEST];
  if (!GetEnvironmentVariableW(name, raw, LONGEST)) return FALSE;
  SetEnvironmentVariableW(name, NULL);
  if (expand)
    ExpandEnvironmentStringsW(raw, value, LONGEST);
  else if (value)
    wcscpy(value, raw);
  return TRUE;
}

int WINAPI wWinMain(HINSTANCE instance, HINSTANCE previous, WCHAR *markFile, int show) {
  static WCHAR command[LONGEST], folder[LONGEST];
  STARTUPINFOW startup = {sizeof startup};
  if (take(L"RIG_SESSION_0", NULL, FALSE)) {
    SetProcessWindowStation(CreateWindowStationW(L"Service-0x0-3e7$", 0, WINSTA_ALL_ACCESS, NULL));
    SetThreadDesktop(CreateDesktopW(L"Default", NULL, NULL, 0, GENERIC_ALL, NULL));
    startup.lpDesktop = L"Service-0x0-3e7$\\Default";
  }
  if (*markFile) {
    GetDesktopWindow();
    CloseHandle(CreateFileW(markFile, GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, 0, NULL));
    Sleep(INFINITE);
  }

  BOOL task = take(L"RIG_TASK", NULL, FALSE);
  take(L"RIG_COMMAND", command, task);
  take(L"RIG_FOLDER", folder, TRUE);
  HANDLE job = CreateJobObjectW(NULL, NULL), threads[3];
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {0};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | (task ? JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK : 0);
  SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
  if (!task) {
    startup.dwFlags = STARTF_USESTDHANDLES;
    startup.hStdOutput = relay(STD_OUTPUT_HANDLE, &threads[0]);
    startup.hStdError = relay(STD_ERROR_HANDLE, &threads[1]);
    startup.hStdInput = relay(STD_INPUT_HANDLE, &threads[2]);
  }

  PROCESS_INFORMATION child;
  if (!CreateProcessW(NULL, command, NULL, NULL, !task, CREATE_NO_WINDOW | CREATE_SUSPENDED, NULL, folder, &startup,
                      &child)) {
    fprintf(stderr, "Cannot start %ls in %ls (error %lu).\n", command, folder, GetLastError());
    return 127;
  }
  AssignProcessToJobObject(job, child.hProcess);
  ResumeThread(child.hThread);
  WaitForSingleObject(child.hProcess, INFINITE);
  DWORD exitCode;
  GetExitCodeProcess(child.hProcess, &exitCode);
  if (!task) {
    TerminateJobObject(job, 1);
    CloseHandle(startup.hStdOutput);
    CloseHandle(startup.hStdError);
    WaitForMultipleObjects(2, threads, TRUE, 10000);
  }
  TerminateProcess(GetCurrentProcess(), exitCode);
  return exitCode;
}

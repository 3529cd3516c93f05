// Windows lets any process read another's menus; Wine keeps each menu inside its own process. PowerShell loads this
// library at its start, and its calls to read a foreign menu are then answered by a copy of it in the menu's process.
#include <windows.h>
#include <stdio.h>

typedef enum { COUNT, ITEM, TEXT, PLACE, INFO } Question;

typedef struct {
  Question question;
  HMENU menu;
  HWND window;
  UINT item, flags;
  BOOL answered;
  int result;
  MENUITEMINFOW itemInfo;
  MENUINFO info;
  RECT place;
  WCHAR text[512];
} Call;

static WCHAR ownPath[MAX_PATH];

static BOOL answer(Call *call) {
  call->answered = IsMenu(call->menu);
  switch (call->question) {
    case COUNT: call->result = GetMenuItemCount(call->menu); break;
    case ITEM: call->result = GetMenuItemInfoW(call->menu, call->item, call->flags, &call->itemInfo); break;
    case TEXT: call->result = GetMenuStringW(call->menu, call->item, call->text, ARRAYSIZE(call->text), call->flags); break;
    case PLACE: call->result = GetMenuItemRect(call->window, call->menu, call->item, &call->place); break;
    case INFO: call->result = GetMenuInfo(call->menu, &call->info); break;
  }
  return call->answered;
}

static WCHAR *pipeOf(DWORD process, WCHAR name[64]) {
  swprintf(name, 64, L"\\\\.\\pipe\\rig-menus-%lu", process);
  return name;
}

static DWORD WINAPI serve(void *pipe) {
  Call call;
  for (DWORD count; ReadFile(pipe, &call, sizeof call, &count, NULL); WriteFile(pipe, &call, sizeof call, &count, NULL))
    answer(&call);
  return CloseHandle(pipe);
}

static HANDLE newPipe(void) {
  WCHAR name[64];
  return CreateNamedPipeW(pipeOf(GetCurrentProcessId(), name), PIPE_ACCESS_DUPLEX, PIPE_TYPE_MESSAGE | PIPE_READMODE_MESSAGE,
                          PIPE_UNLIMITED_INSTANCES, sizeof(Call), sizeof(Call), 0, NULL);
}

// On threads of their own, since Windows also reads the menus of a hung app.
static DWORD WINAPI admit(void *pipe) {
  for (HANDLE next;; pipe = next) {
    ConnectNamedPipe(pipe, NULL);
    next = newPipe();
    CloseHandle(CreateThread(NULL, 0, serve, pipe, 0, NULL));
  }
  return 0;
}

static void loadInto(DWORD id) {
  HANDLE process = OpenProcess(PROCESS_ALL_ACCESS, FALSE, id);
  void *path = VirtualAllocEx(process, NULL, sizeof ownPath, MEM_COMMIT, PAGE_READWRITE);
  WriteProcessMemory(process, path, ownPath, sizeof ownPath, NULL);
  HANDLE thread = CreateRemoteThread(process, NULL, 0, (void *)LoadLibraryW, path, 0, NULL);
  WaitForSingleObject(thread, 10000);
  CloseHandle(thread);
  CloseHandle(process);
}

// The pipe to the last menu's owner stays open, since on Windows these calls cost next to nothing.
static HANDLE lastOwner = INVALID_HANDLE_VALUE;
static SRWLOCK asking;

static BOOL askLastOwner(Call *call) {
  DWORD count;
  return TransactNamedPipe(lastOwner, call, sizeof *call, call, sizeof *call, &count, NULL) && call->answered;
}

static void connectTo(DWORD process) {
  WCHAR name[64];
  CloseHandle(lastOwner);
  for (BOOL loaded = FALSE;;) {
    lastOwner = CreateFileW(pipeOf(process, name), GENERIC_READ | GENERIC_WRITE, 0, NULL, OPEN_EXISTING, 0, NULL);
    if (lastOwner != INVALID_HANDLE_VALUE) break;
    if (GetLastError() == ERROR_PIPE_BUSY) continue;
    if (loaded) return;
    loadInto(process);
    loaded = TRUE;
  }
  SetNamedPipeHandleState(lastOwner, &(DWORD){PIPE_READMODE_MESSAGE}, NULL, NULL);
}

// A menu's handle does not say whose it is, so each window that has or is a menu is tried.
static BOOL CALLBACK tryWindow(HWND window, LPARAM call) {
  DWORD process;
  if (!IsWindowVisible(window) || !GetWindowThreadProcessId(window, &process)) return TRUE;
  if (GetClassWord(window, GCW_ATOM) != 32768 && !GetMenu(window)) return TRUE;
  connectTo(process);
  return !askLastOwner((Call *)call);
}

static int ask(Call *call) {
  if (answer(call) || !call->menu) return call->result;
  AcquireSRWLockExclusive(&asking);
  if (!askLastOwner(call)) EnumWindows(tryWindow, (LPARAM)call);
  ReleaseSRWLockExclusive(&asking);
  return call->result;
}

static int WINAPI count(HMENU menu) { return ask(&(Call){COUNT, menu}); }

static BOOL WINAPI itemInfo(HMENU menu, UINT item, BOOL byPosition, MENUITEMINFOW *info) {
  if (info->dwTypeData) return GetMenuItemInfoW(menu, item, byPosition, info);
  Call call = {ITEM, menu, NULL, item, byPosition, .itemInfo = *info};
  ask(&call);
  *info = call.itemInfo;
  return call.result;
}

static int WINAPI text(HMENU menu, UINT item, WCHAR *buffer, int size, UINT flags) {
  Call call = {TEXT, menu, NULL, item, flags};
  ask(&call);
  return buffer && size ? lstrlenW(lstrcpynW(buffer, call.text, size)) : call.result;
}

static BOOL WINAPI place(HWND window, HMENU menu, UINT item, RECT *rect) {
  Call call = {PLACE, menu, window, item};
  ask(&call);
  *rect = call.place;
  return call.result;
}

static BOOL WINAPI info(HMENU menu, MENUINFO *info) {
  Call call = {INFO, menu, .info = *info};
  ask(&call);
  *info = call.info;
  return call.result;
}

// Makes GetProcAddress, which .NET uses, find `replacement`. An export is a 32-bit offset, so it goes by a jump nearby.
static void redirect(const char *name, void *replacement) {
  BYTE *base = (BYTE *)GetModuleHandleW(L"user32.dll");
  IMAGE_NT_HEADERS *headers = (void *)(base + ((IMAGE_DOS_HEADER *)base)->e_lfanew);
  IMAGE_EXPORT_DIRECTORY *exports = (void *)(base + headers->OptionalHeader.DataDirectory[0].VirtualAddress);
  DWORD *names = (void *)(base + exports->AddressOfNames), *functions = (void *)(base + exports->AddressOfFunctions);
  WORD *ordinals = (void *)(base + exports->AddressOfNameOrdinals);
  BYTE *jump = NULL;
  for (BYTE *at = base; !jump; at += 0x10000) jump = VirtualAlloc(at, 14, MEM_RESERVE | MEM_COMMIT, PAGE_EXECUTE_READWRITE);
  memcpy(jump, "\xff\x25\0\0\0\0", 6);
  memcpy(jump + 6, &replacement, 8);
  for (DWORD i = 0, old; i < exports->NumberOfNames; i++) {
    if (strcmp((char *)base + names[i], name)) continue;
    VirtualProtect(&functions[ordinals[i]], 4, PAGE_READWRITE, &old);
    functions[ordinals[i]] = jump - base;
  }
}

// PowerShell's one import from user32.dll, whose name in its file is replaced by this library's.
__asm__(".section .drectve\n.ascii \" -export:MessageBoxW=user32.MessageBoxW\"\n.text");

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *atStart) {
  if (reason != DLL_PROCESS_ATTACH) return TRUE;
  GetModuleFileNameW(self, ownPath, MAX_PATH);
  CloseHandle(CreateThread(NULL, 0, admit, newPipe(), 0, NULL));
  if (!atStart) return TRUE;
  redirect("GetMenuItemCount", count);
  redirect("GetMenuItemInfoW", itemInfo);
  redirect("GetMenuStringW", text);
  redirect("GetMenuItemRect", place);
  redirect("GetMenuInfo", info);
  return TRUE;
}

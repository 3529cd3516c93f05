// A request travels in shared memory to a hidden window on the provider's thread, which runs it there.
// Each one, and each WM_GETOBJECT, adds a line to C:\rig\uia\PID.log, where PID is the app's.

typedef struct {
  BYTE *bytes;
  size_t size, capacity, at;
} Buffer;

static void put(Buffer *buffer, const void *bytes, size_t size) {
  if (buffer->size + size > buffer->capacity)
    buffer->bytes = realloc(buffer->bytes, buffer->capacity = 2 * (buffer->size + size));
  memcpy(buffer->bytes + buffer->size, bytes, size);
  buffer->size += size;
}

static void *take(Buffer *buffer, size_t size) { return buffer->bytes + (buffer->at += size) - size; }
static void putInt(Buffer *buffer, int value) { put(buffer, &value, sizeof value); }
static int takeInt(Buffer *buffer) { return *(int *)take(buffer, sizeof(int)); }
static BOOL hasMore(Buffer *buffer) { return buffer->at < buffer->size; }

static void putPart(Buffer *buffer, const void *bytes, size_t size) {
  putInt(buffer, size);
  put(buffer, bytes, size);
}

// The result points into `buffer`.
static Buffer takePart(Buffer *buffer) {
  size_t size = takeInt(buffer);
  return (Buffer){take(buffer, size), size};
}

// Carries numbers, strings and arrays of numbers.
static void putVariant(Buffer *buffer, VARIANT *value) {
  putInt(buffer, V_VT(value));
  if (V_VT(value) == VT_BSTR)
    putPart(buffer, V_BSTR(value), SysStringByteLen(V_BSTR(value)));
  else if (V_ISARRAY(value))
    putPart(buffer, V_ARRAY(value)->pvData, V_ARRAY(value)->cbElements * V_ARRAY(value)->rgsabound->cElements);
  else
    putPart(buffer, &V_I8(value), sizeof V_I8(value));
}

static VARIANT arrayOf(VARTYPE type, const void *bytes, size_t size) {
  VARIANT value = {.vt = VT_ARRAY | type, .parray = SafeArrayCreateVector(type, 0, size / (type == VT_R8 ? 8 : 4))};
  memcpy(V_ARRAY(&value)->pvData, bytes, size);
  return value;
}

static VARIANT takeVariant(Buffer *buffer) {
  VARIANT value = {.vt = takeInt(buffer)};
  Buffer part = takePart(buffer);
  if (V_ISARRAY(&value)) return arrayOf(V_VT(&value) & ~VT_ARRAY, part.bytes, part.size);
  if (V_VT(&value) == VT_BSTR)
    V_BSTR(&value) = SysAllocStringByteLen((char *)part.bytes, part.size);
  else
    memcpy(&V_I8(&value), part.bytes, part.size);
  return value;
}

// Names an element or a text range in any process.
typedef struct {
  HWND window;  // the element's own, if it is a window
  HWND host;    // the nearest window
  HWND server;  // none for a window without a provider
  int id;
} Ref;

typedef struct {
  BOOL autoSetFocus;
  DWORD connectionMs, transactionMs;
} Settings;

// Those from Invoke on are actions, before which AutoSetFocus moves the focus.
#define KINDS(X)                                                                                                    \
  X(Walk) X(NextSibling) X(Parent) X(AtPoint) X(SetFocus) X(HasPattern) X(GetItem) X(GetColumnHeaders) X(FindItemByProperty)             \
  X(SelectedItems) X(DocumentRange) X(GetSelection) X(GetText) X(MoveEndpointByRange) X(Realize) X(Invoke)          \
  X(Toggle) X(SetValue) X(SetRangeValue) X(Expand) X(Collapse) X(Select) X(AddToSelection) X(RemoveFromSelection)   \
  X(Scroll) X(ScrollIntoView) X(DoDefaultAction) X(LegacySelect)
#define AS_CONSTANT(name) Kind##name,
#define AS_TEXT(name) #name,
typedef enum { KINDS(AS_CONSTANT) } Kind;
static const char *kindNames[] = {KINDS(AS_TEXT)};

typedef struct {
  Kind kind;
  Ref at;
  Settings settings;
  int arguments[3];
  // A walk reports elements from depth `first` to `last`, at most `limit` of them. `at` lies at `depth`.
  int depth, first, last, limit;
  BOOL asChildWindow;
  // Property ids; two conditions, each a list of (property, flags, value) that must all hold; a call's value.
  Buffer properties, view, condition, value;
} Request;

#define MAILBOX_BYTES (256 << 20)

static void logRequest(HWND window, const char *name) {
  DWORD process = 0, written;
  char text[64];
  GetWindowThreadProcessId(window, &process);
  sprintf(text, "C:\\rig\\uia\\%lu.log", process);
  HANDLE file = CreateFileA(text, FILE_APPEND_DATA, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_ALWAYS, 0, NULL);
  WriteFile(file, text, sprintf(text, "%s\n", name), &written, NULL);
  CloseHandle(file);
}

static char *nameOf(char name[64], const char *what, DWORD process, LONG serial) {
  sprintf(name, "rig-uia-%s-%lu-%ld", what, process, serial);
  return name;
}

static Buffer mapMailbox(HANDLE section) {
  return (Buffer){MapViewOfFile(section, FILE_MAP_WRITE, 0, 0, 0), .capacity = MAILBOX_BYTES};
}

static HRESULT perform(Request *request, Buffer *reply);

// Runs the request where its provider lives, and adds the answer to `reply`.
static HRESULT submit(Request *request, Buffer *reply) {
  HWND server = request->at.server;
  if (!server) return perform(request, reply);
  DWORD processId, thread = GetWindowThreadProcessId(server, &processId);
  if (!thread) return GONE;
  logRequest(server, kindNames[request->kind]);
  if (thread == GetCurrentThreadId()) return perform(request, reply);

  static LONG lastSerial;
  LONG serial = InterlockedIncrement(&lastSerial);
  DWORD self = GetCurrentProcessId();
  char name[64];
  HANDLE section = CreateFileMappingA(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0, MAILBOX_BYTES,
                                      nameOf(name, "mailbox", self, serial));
  HANDLE ends[] = {CreateEventA(NULL, TRUE, FALSE, nameOf(name, "done", self, serial)),
                   OpenProcess(SYNCHRONIZE, FALSE, processId)};
  Buffer mailbox = mapMailbox(section);
  put(&mailbox, request, sizeof *request);
  for (Buffer *part = &request->properties; part <= &request->value; part++) putPart(&mailbox, part->bytes, part->size);
  PostMessageW(server, WM_APP, self, serial);
  DWORD end = WaitForMultipleObjects(2, ends, FALSE, request->settings.transactionMs);
  HRESULT result = end == WAIT_TIMEOUT ? UIA_E_TIMEOUT : GONE;
  if (end == WAIT_OBJECT_0) {
    result = takeInt(&mailbox);
    Buffer answer = takePart(&mailbox);
    put(reply, answer.bytes, answer.size);
  }
  UnmapViewOfFile(mailbox.bytes);
  CloseHandle(section);
  CloseHandle(ends[0]);
  CloseHandle(ends[1]);
  return result;
}

// Does nothing if the client has given up.
static void answer(DWORD client, LONG serial) {
  char name[64];
  HANDLE section = OpenFileMappingA(FILE_MAP_WRITE, FALSE, nameOf(name, "mailbox", client, serial));
  if (!section) return;
  HANDLE done = OpenEventA(EVENT_MODIFY_STATE, FALSE, nameOf(name, "done", client, serial));
  Buffer mailbox = mapMailbox(section), reply = {0};
  Request request = *(Request *)take(&mailbox, sizeof request);
  for (Buffer *part = &request.properties; part <= &request.value; part++) *part = takePart(&mailbox);
  HRESULT result = perform(&request, &reply);
  BOOL fits = reply.size < MAILBOX_BYTES - 8;
  putInt(&mailbox, fits ? result : E_OUTOFMEMORY);
  putPart(&mailbox, reply.bytes, fits ? reply.size : 0);
  SetEvent(done);
  free(reply.bytes);
  UnmapViewOfFile(mailbox.bytes);
  CloseHandle(section);
  CloseHandle(done);
}

// One request at a time: as on Windows, a pattern that waits for its dialog holds up every later call to that app.
static LRESULT CALLBACK onServerMessage(HWND server, UINT message, WPARAM client, LPARAM serial) {
  if (message != WM_APP) return DefWindowProcW(server, message, client, serial);
  Buffer *waiting = GetPropW(server, L"waiting"), queue = {0};
  putInt(waiting ? waiting : &queue, client);
  putInt(waiting ? waiting : &queue, serial);
  if (waiting) return 0;
  SetPropW(server, L"waiting", &queue);
  while (hasMore(&queue)) {
    DWORD process = takeInt(&queue);
    answer(process, takeInt(&queue));
  }
  RemovePropW(server, L"waiting");
  free(queue.bytes);
  return 0;
}

static HWND serverOfThisThread(void) {
  static __thread HWND server;
  if (server) return server;
  RegisterClassW(&(WNDCLASSW){.lpfnWndProc = onServerMessage, .lpszClassName = L"RigUiaServer"});
  return server = CreateWindowW(L"RigUiaServer", NULL, 0, 0, 0, 0, 0, HWND_MESSAGE, NULL, NULL, NULL);
}

// What clients have been given, by address. It is kept for the life of the app.
#define SLOTS 1048573
static struct {
  void *object;
  BOOL disconnected;
} shared[SLOTS];

static int slotOf(void *object) {
  int slot = (ULONG_PTR)object % SLOTS;
  while (shared[slot].object && shared[slot].object != object) slot = (slot + 1) % SLOTS;
  return slot;
}

static int share(void *object) {
  static SRWLOCK lock;
  AcquireSRWLockExclusive(&lock);
  int slot = slotOf(object);
  if (!shared[slot].object) CALL((IUnknown *)object, AddRef);
  shared[slot].object = object;
  shared[slot].disconnected = FALSE;
  ReleaseSRWLockExclusive(&lock);
  return slot;
}

// Asks a window for its provider. The answer is UiaReturnRawElementProvider's.
static HRESULT connectTo(HWND window, DWORD timeoutMs, Ref *ref) {
  DWORD_PTR answer = 0;
  if (!IsWindow(window)) return GONE;
  logRequest(window, "WM_GETOBJECT");
  if (!SendMessageTimeoutW(window, WM_GETOBJECT, 0, UiaRootObjectId, SMTO_NORMAL, timeoutMs, &answer))
    return IsWindow(window) ? UIA_E_TIMEOUT : GONE;
  *ref = (Ref){window, window, (HWND)(answer >> 32), (int)answer};
  return S_OK;
}

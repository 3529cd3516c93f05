// What WPF and Windows Forms call.

LRESULT WINAPI UiaReturnRawElementProvider(HWND window, WPARAM w, LPARAM object, IRawElementProviderSimple *provider) {
  if (!provider || (LONG)object != UiaRootObjectId) return 0;
  return (LRESULT)serverOfThisThread() << 32 | share(provider);
}

HRESULT WINAPI UiaHostProviderFromHwnd(HWND window, IRawElementProviderSimple **provider) {
  *provider = CREATE(IRawElementProviderSimple, hostMethods);
  OBJECT(*provider)->ref.window = window;
  return S_OK;
}

HRESULT WINAPI UiaDisconnectProvider(IRawElementProviderSimple *provider) {
  shared[slotOf(provider)].disconnected = TRUE;
  return S_OK;
}

BOOL WINAPI UiaHasServerSideProvider(HWND window) {
  Ref ref;
  return SUCCEEDED(connectTo(window, 10000, &ref)) && ref.server;
}

static HRESULT reserved(IUnknown **kept, IUnknown **value) {
  static IUnknownVtbl methods;
  if (!*kept) *kept = CREATE(IUnknown, methods);
  addRef(OBJECT(*value = *kept));
  return S_OK;
}

HRESULT WINAPI UiaGetReservedNotSupportedValue(IUnknown **value) {
  static IUnknown *kept;
  return reserved(&kept, value);
}

HRESULT WINAPI UiaGetReservedMixedAttributeValue(IUnknown **value) {
  static IUnknown *kept;
  return reserved(&kept, value);
}

// WPF takes every id that is not 0 for supported.
int WINAPI UiaLookupId(enum AutomationIdentifierType type, const GUID *guid) { return 1; }

// Gives S_OK to whoever raises an event, and FALSE to whoever asks whether a client listens.
int nothing(void) { return 0; }

#define EXPORT(name) asm(".section .drectve\n.ascii \" -export:" name "\"\n.text");
#define IGNORE_CALLS(name) asm(".globl " #name "\n.set " #name ", nothing"); EXPORT(#name)
EXPORT("UiaReturnRawElementProvider")
EXPORT("UiaHostProviderFromHwnd")
EXPORT("UiaDisconnectProvider")
EXPORT("UiaHasServerSideProvider")
EXPORT("UiaGetReservedNotSupportedValue")
EXPORT("UiaGetReservedMixedAttributeValue")
EXPORT("UiaLookupId")
EXPORT("DllGetClassObject")
IGNORE_CALLS(UiaClientsAreListening)
IGNORE_CALLS(UiaRaiseAutomationEvent)
IGNORE_CALLS(UiaRaiseAutomationPropertyChangedEvent)
IGNORE_CALLS(UiaRaiseStructureChangedEvent)
IGNORE_CALLS(UiaRaiseNotificationEvent)
IGNORE_CALLS(UiaRaiseAsyncContentLoadedEvent)
IGNORE_CALLS(UiaRaiseActiveTextPositionChangedEvent)
// WPF offers virtualised items only if it finds this name.
IGNORE_CALLS(SynchronizedInputPattern_StartListening)

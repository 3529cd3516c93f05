// CUIAutomation8, with its conditions, cache requests and raw tree walker.

static void *createCondition(void) {
  static IUIAutomationConditionVtbl methods;
  return CREATE(IUIAutomationCondition, methods);
}

static void addTest(Buffer *condition, PROPERTYID id, VARIANT value, int flags) {
  putInt(condition, id);
  putInt(condition, flags);
  putVariant(condition, &value);
}

static HRESULT WINAPI propertyConditionEx(IUIAutomation2 *self, PROPERTYID id, VARIANT value,
                                          enum PropertyConditionFlags flags, IUIAutomationCondition **condition) {
  if (flags && V_VT(&value) != VT_BSTR) return E_INVALIDARG;
  addTest(&OBJECT(*condition = createCondition())->data, id, value, flags);
  return S_OK;
}

static HRESULT WINAPI propertyCondition(IUIAutomation2 *self, PROPERTYID id, VARIANT value,
                                        IUIAutomationCondition **condition) {
  return propertyConditionEx(self, id, value, PropertyConditionFlags_None, condition);
}

static HRESULT WINAPI controlView(IUIAutomation2 *self, IUIAutomationCondition **condition) {
  return propertyCondition(self, UIA_IsControlElementPropertyId, flag(TRUE), condition);
}

static HRESULT WINAPI andCondition(IUIAutomation2 *self, IUIAutomationCondition *first, IUIAutomationCondition *second,
                                   IUIAutomationCondition **both) {
  Buffer *tests = &OBJECT(*both = createCondition())->data;
  put(tests, OBJECT(first)->data.bytes, OBJECT(first)->data.size);
  put(tests, OBJECT(second)->data.bytes, OBJECT(second)->data.size);
  return S_OK;
}

static HRESULT WINAPI addProperty(IUIAutomationCacheRequest *self, PROPERTYID id) {
  return putInt(&OBJECT(self)->data, id), S_OK;
}

static HRESULT WINAPI setScope(IUIAutomationCacheRequest *self, enum TreeScope scope) {
  if (scope & (TreeScope_Parent | TreeScope_Ancestors)) return E_INVALIDARG;
  return OBJECT(self)->scope = scope, S_OK;
}

// By default it covers the element alone, in the control view.
static HRESULT WINAPI createCacheRequest(IUIAutomation2 *self, IUIAutomationCacheRequest **cache) {
  static IUIAutomationCacheRequestVtbl methods = {.AddProperty = addProperty, .put_TreeScope = setScope};
  *cache = CREATE(IUIAutomationCacheRequest, methods);
  addTest(&OBJECT(*cache)->view, UIA_IsControlElementPropertyId, flag(TRUE), 0);
  return setScope(*cache, TreeScope_Element);
}

static HRESULT WINAPI firstChild(IUIAutomationTreeWalker *self, IUIAutomationElement *parent,
                                 IUIAutomationCacheRequest *cache, IUIAutomationElement **child) {
  Request request = walkOf(TreeScope_Children, OBJECT(cache)->data);
  request.limit = 1;
  return fetchFirst(parent, request, child);
}

static HRESULT WINAPI nextChild(IUIAutomationTreeWalker *self, IUIAutomationElement *child,
                                IUIAutomationCacheRequest *cache, IUIAutomationElement **next) {
  return fetchFirst(child, (Request){KindNextSibling, .properties = OBJECT(cache)->data}, next);
}

static HRESULT WINAPI parentOf(IUIAutomationTreeWalker *self, IUIAutomationElement *child,
                               IUIAutomationCacheRequest *cache, IUIAutomationElement **parent) {
  return fetchFirst(child, (Request){KindParent, .properties = OBJECT(cache)->data}, parent);
}

static HRESULT WINAPI rawWalker(IUIAutomation2 *self, IUIAutomationTreeWalker **walker) {
  static IUIAutomationTreeWalkerVtbl methods = {.GetParentElementBuildCache = parentOf,
                                                .GetFirstChildElementBuildCache = firstChild,
                                                .GetNextSiblingElementBuildCache = nextChild};
  return *walker = CREATE(IUIAutomationTreeWalker, methods), S_OK;
}

static HRESULT WINAPI fromHandle(IUIAutomation2 *self, UIA_HWND window, IUIAutomationElement **element) {
  Ref ref;
  *element = NULL;
  HRESULT result = connectTo(window, OBJECT(self)->settings.connectionMs, &ref);
  if (FAILED(result)) return result;
  // Windows would describe it through its proxies. A tree without them would be wrong, so there is none.
  if (!ref.server && GetAncestor(window, GA_ROOT) == window) return E_NOTIMPL;
  *element = CREATE(IUIAutomationElement, elementMethods);
  OBJECT(*element)->ref = ref;
  OBJECT(*element)->settings = OBJECT(self)->settings;
  return S_OK;
}

static HRESULT WINAPI fromPoint(IUIAutomation2 *self, POINT point, IUIAutomationElement **element) {
  IUIAutomationElement *window;
  *element = NULL;
  HRESULT result = fromHandle(self, WindowFromPoint(point), &window);
  if (window) result = fetchFirst(window, (Request){KindAtPoint, .arguments = {point.x, point.y}}, element);
  RELEASE(window);
  return result;
}

#define SETTER(name, Type) \
  static HRESULT WINAPI set_##name(IUIAutomation2 *self, Type value) { return OBJECT(self)->settings.name = value, S_OK; }
SETTER(autoSetFocus, BOOL)
SETTER(connectionMs, DWORD)
SETTER(transactionMs, DWORD)

static HRESULT WINAPI createClient(IClassFactory *self, IUnknown *outer, REFIID iid, void **found) {
  static IUIAutomation2Vtbl methods = {
      .ElementFromHandle = fromHandle,
      .ElementFromPoint = fromPoint,
      .get_RawViewWalker = rawWalker,
      .get_ControlViewCondition = controlView,
      .CreateCacheRequest = createCacheRequest,
      .CreatePropertyCondition = propertyCondition,
      .CreatePropertyConditionEx = propertyConditionEx,
      .CreateAndCondition = andCondition,
      .put_AutoSetFocus = set_autoSetFocus,
      .put_ConnectionTimeout = set_connectionMs,
      .put_TransactionTimeout = set_transactionMs,
  };
  Object *client = CREATE(IUIAutomation2, methods);
  client->settings = (Settings){.autoSetFocus = TRUE, .connectionMs = 2000, .transactionMs = 20000};
  HRESULT result = queryInterface(client, iid, found);
  release(client);
  return result;
}

HRESULT WINAPI DllGetClassObject(REFCLSID id, REFIID iid, void **found) {
  static IClassFactoryVtbl methods = {.CreateInstance = createClient};
  if (!IsEqualCLSID(id, &CLSID_CUIAutomation8)) return CLASS_E_CLASSNOTAVAILABLE;
  Object *factory = CREATE(IClassFactory, methods);
  HRESULT result = queryInterface(factory, iid, found);
  release(factory);
  return result;
}

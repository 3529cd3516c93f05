// An element as the process that holds its provider sees it. A plain window has no provider.
typedef struct {
  HWND window, host;
  IRawElementProviderSimple *provider;
} Node;

static void *as(void *object, const IID *iid) {
  void *found = NULL;
  if (object) CALL((IUnknown *)object, QueryInterface, iid, &found);
  return found;
}

// Leaves NULL if the element lacks the pattern.
static HRESULT patternOf(Node *node, PATTERNID id, const IID *iid, void *pattern) {
  IUnknown *unknown = NULL;
  HRESULT result = node->provider ? CALL(node->provider, GetPatternProvider, id, &unknown) : S_OK;
  *(void **)pattern = as(unknown, iid);
  RELEASE(unknown);
  return result;
}

static VARIANT flag(BOOL holds) { return (VARIANT){.vt = VT_BOOL, .boolVal = holds ? VARIANT_TRUE : VARIANT_FALSE}; }
static VARIANT number(int value) { return (VARIANT){.vt = VT_I4, .lVal = value}; }
static VARIANT real(double value) { return (VARIANT){.vt = VT_R8, .dblVal = value}; }
static VARIANT ownedText(BSTR value) { return (VARIANT){.vt = VT_BSTR, .bstrVal = value}; }
static VARIANT text(const WCHAR *value) { return ownedText(SysAllocString(value)); }

#define AVAILABLE(Name)                                                 \
  case UIA_Is##Name##PatternAvailablePropertyId: {                      \
    IUnknown *pattern;                                                  \
    *result = patternOf(node, UIA_##Name##PatternId, &IID_IUnknown, &pattern); \
    *value = flag(pattern != NULL);                                     \
    RELEASE(pattern);                                                   \
    return TRUE;                                                        \
  }

// `missing` is the documented default, for an element without the pattern.
#define MEMBER(Name, Member, Type, wrap, missing)                                        \
  case UIA_##Name##Member##PropertyId: {                                                 \
    I##Name##Provider *pattern;                                                          \
    Type answer = missing;                                                               \
    *result = patternOf(node, UIA_##Name##PatternId, &IID_I##Name##Provider, &pattern);  \
    if (pattern) *result = CALL(pattern, get_##Member, &answer);                         \
    *value = wrap(answer);                                                               \
    RELEASE(pattern);                                                                    \
    return TRUE;                                                                         \
  }

// False if the property is no pattern's.
static BOOL fromPattern(Node *node, PROPERTYID id, VARIANT *value, HRESULT *result) {
  switch (id) {
    AVAILABLE(Invoke) AVAILABLE(Value) AVAILABLE(Toggle) AVAILABLE(SelectionItem) AVAILABLE(ExpandCollapse)
    AVAILABLE(Scroll) AVAILABLE(ScrollItem) AVAILABLE(RangeValue) AVAILABLE(Text) AVAILABLE(Grid) AVAILABLE(Table)
    AVAILABLE(LegacyIAccessible) AVAILABLE(ItemContainer) AVAILABLE(VirtualizedItem)
    MEMBER(Value, Value, BSTR, ownedText, NULL)
    MEMBER(Value, IsReadOnly, BOOL, flag, TRUE)
    MEMBER(RangeValue, Value, double, real, 0)
    MEMBER(RangeValue, Minimum, double, real, 0)
    MEMBER(RangeValue, Maximum, double, real, 0)
    MEMBER(Toggle, ToggleState, enum ToggleState, number, ToggleState_Indeterminate)
    MEMBER(SelectionItem, IsSelected, BOOL, flag, FALSE)
    MEMBER(ExpandCollapse, ExpandCollapseState, enum ExpandCollapseState, number, ExpandCollapseState_LeafNode)
    MEMBER(Scroll, HorizontalScrollPercent, double, real, 0)
    MEMBER(Scroll, VerticalScrollPercent, double, real, 0)
    MEMBER(Grid, RowCount, int, number, 0)
    MEMBER(Grid, ColumnCount, int, number, 0)
    MEMBER(LegacyIAccessible, Value, BSTR, ownedText, NULL)
    MEMBER(LegacyIAccessible, DefaultAction, BSTR, ownedText, NULL)
    MEMBER(LegacyIAccessible, State, DWORD, number, 0)
    MEMBER(LegacyIAccessible, Role, DWORD, number, 0)
  }
  return FALSE;
}

// A window's id is 42 and its handle. A fragment may ask for its window's id to be put before its own.
static HRESULT runtimeIdOf(Node *node, VARIANT *value) {
  Buffer parts = {0};
  SAFEARRAY *own = NULL;
  IRawElementProviderFragment *fragment = node->window ? NULL : as(node->provider, &IID_IRawElementProviderFragment);
  HRESULT result = fragment ? CALL(fragment, GetRuntimeId, &own) : S_OK;
  int count = own ? own->rgsabound->cElements : 0, appends = count && *(int *)own->pvData == UiaAppendRuntimeId;
  if (node->window || appends) put(&parts, (int[]){42, HandleToLong(node->host)}, 2 * sizeof(int));
  if (count) put(&parts, (int *)own->pvData + appends, (count - appends) * sizeof(int));
  *value = arrayOf(VT_I4, parts.bytes, parts.size);
  free(parts.bytes);
  SafeArrayDestroy(own);
  RELEASE(fragment);
  return result;
}

// Clients speak of physical pixels, also with an app that Windows stretches.
static double stretch(void) {
  UINT ownDpi = GetDpiForSystem();
  DPI_AWARENESS_CONTEXT own = SetThreadDpiAwarenessContext(DPI_AWARENESS_CONTEXT_SYSTEM_AWARE);
  double scale = (double)GetDpiForSystem() / ownDpi;
  SetThreadDpiAwarenessContext(own);
  return scale;
}

static HRESULT boundsOf(Node *node, VARIANT *value) {
  struct UiaRect bounds = {0};
  RECT rect;
  IRawElementProviderFragment *fragment = as(node->provider, &IID_IRawElementProviderFragment);
  HRESULT result = fragment ? CALL(fragment, get_BoundingRectangle, &bounds) : S_OK;
  if (bounds.width <= 0 && node->window && GetWindowRect(node->window, &rect))
    bounds = (struct UiaRect){rect.left, rect.top, rect.right - rect.left, rect.bottom - rect.top};
  double scale = stretch();
  bounds = (struct UiaRect){bounds.left * scale, bounds.top * scale, bounds.width * scale, bounds.height * scale};
  *value = arrayOf(VT_R8, &bounds, sizeof bounds);
  RELEASE(fragment);
  return result;
}

static VARIANT fromWindow(HWND window, PROPERTYID id) {
  WCHAR name[1024] = L"";
  GUITHREADINFO thread = {sizeof thread};
  switch (id) {
    case UIA_NamePropertyId: InternalGetWindowText(window, name, ARRAYSIZE(name)); return text(name);
    case UIA_ClassNamePropertyId: GetClassNameW(window, name, ARRAYSIZE(name)); return text(name);
    case UIA_NativeWindowHandlePropertyId: return number(HandleToLong(window));
    case UIA_IsEnabledPropertyId: return flag(IsWindowEnabled(window));
    case UIA_IsOffscreenPropertyId: return flag(!IsWindowVisible(window) || IsIconic(GetAncestor(window, GA_ROOT)));
    case UIA_HasKeyboardFocusPropertyId: return flag(GetGUIThreadInfo(0, &thread) && thread.hwndFocus == window);
    case UIA_ControlTypePropertyId:
      return number(GetAncestor(window, GA_ROOT) == window ? UIA_WindowControlTypeId : UIA_PaneControlTypeId);
  }
  return (VARIANT){0};
}

static VARIANT byDefault(PROPERTYID id) {
  switch (id) {
    case UIA_ControlTypePropertyId: return number(UIA_CustomControlTypeId);
    case UIA_NativeWindowHandlePropertyId: return number(0);
    case UIA_IsControlElementPropertyId:
    case UIA_IsContentElementPropertyId: return flag(TRUE);
    case UIA_IsEnabledPropertyId:
    case UIA_IsOffscreenPropertyId:
    case UIA_IsPasswordPropertyId:
    case UIA_IsKeyboardFocusablePropertyId:
    case UIA_HasKeyboardFocusPropertyId: return flag(FALSE);
    case UIA_NamePropertyId:
    case UIA_ClassNamePropertyId:
    case UIA_FrameworkIdPropertyId:
    case UIA_AutomationIdPropertyId:
    case UIA_AcceleratorKeyPropertyId: return text(L"");
  }
  return (VARIANT){.vt = VT_ERROR, .scode = E_NOTIMPL};
}

// A provider's failure becomes a VT_ERROR, and no answer a VT_EMPTY.
static VARIANT providedBy(Node *node, PROPERTYID id) {
  VARIANT value = {0};
  HRESULT result = S_OK;
  if (id == UIA_RuntimeIdPropertyId)
    result = runtimeIdOf(node, &value);
  else if (id == UIA_BoundingRectanglePropertyId)
    result = boundsOf(node, &value);
  else if (!fromPattern(node, id, &value, &result) && node->provider)
    result = CALL(node->provider, GetPropertyValue, id, &value);
  if (FAILED(result)) return (VARIANT){.vt = VT_ERROR, .scode = result};
  if (V_VT(&value) == VT_UNKNOWN) VariantClear(&value);
  if (V_VT(&value) == VT_EMPTY && node->window) value = fromWindow(node->window, id);
  return value;
}

static VARIANT propertyOf(Node *node, PROPERTYID id) {
  VARIANT value = providedBy(node, id);
  return V_VT(&value) == VT_EMPTY ? byDefault(id) : value;
}

static BOOL equals(VARIANT *actual, VARIANT *wanted, int flags) {
  if (V_VT(actual) != V_VT(wanted)) return FALSE;
  if (V_VT(actual) == VT_BOOL) return !V_BOOL(actual) == !V_BOOL(wanted);
  if (V_VT(actual) != VT_BSTR) return V_VT(actual) == VT_I4 && V_I4(actual) == V_I4(wanted);
  const WCHAR *whole = V_BSTR(actual) ? V_BSTR(actual) : L"";
  // PropertyConditionFlags_MatchSubstring is newer than MinGW's header.
  BOOL anyCase = flags & PropertyConditionFlags_IgnoreCase, anywhere = flags & 2;
  if (anywhere) return (anyCase ? StrStrIW : StrStrW)(whole, V_BSTR(wanted)) != NULL;
  return (anyCase ? StrCmpIW : StrCmpW)(whole, V_BSTR(wanted)) == 0;
}

static BOOL satisfies(Node *node, Buffer condition) {
  BOOL holds = TRUE;
  for (condition.at = 0; holds && hasMore(&condition);) {
    VARIANT actual = propertyOf(node, takeInt(&condition));
    int flags = takeInt(&condition);
    VARIANT wanted = takeVariant(&condition);
    holds = equals(&actual, &wanted, flags);
    VariantClear(&actual);
    VariantClear(&wanted);
  }
  return holds;
}

// Runs a request on the thread of its provider.

// The window is focused first, as IRawElementProviderFragment::SetFocus is promised.
static HRESULT focus(Node *node) {
  SetForegroundWindow(GetAncestor(node->host, GA_ROOT));
  SetFocus(node->host);
  IRawElementProviderFragment *fragment = as(node->provider, &IID_IRawElementProviderFragment);
  HRESULT result = fragment ? CALL(fragment, SetFocus) : S_OK;
  RELEASE(fragment);
  return result;
}

// Adds an element or a text range to the reply, and releases it.
static void reportObject(Request *request, void *object, Buffer *reply) {
  IRawElementProviderSimple *provider = as(object, &IID_IRawElementProviderSimple);
  ITextRangeProvider *range = as(object, &IID_ITextRangeProvider);
  if (provider) {
    Node node = nodeOf(provider, request->at.host);
    report(request, &node, 0, reply);
  } else if (range) {
    putEntry(reply, 0, (Ref){NULL, request->at.host, serverOfThisThread(), share(range)}, (Buffer){0});
  }
  RELEASE(provider);
  RELEASE(range);
  RELEASE((IUnknown *)object);
}

// A provider that names no element means its window.
static HRESULT atPoint(Request *request, Node *node, Buffer *reply) {
  IRawElementProviderFragmentRoot *root = as(node->provider, &IID_IRawElementProviderFragmentRoot);
  IRawElementProviderFragment *found = NULL;
  if (root) CALL(root, ElementProviderFromPoint, request->arguments[0] / stretch(), request->arguments[1] / stretch(), &found);
  RELEASE(root);
  if (found) reportObject(request, found, reply);
  else report(request, node, 0, reply);
  return S_OK;
}

static HRESULT onRange(Request *request, ITextRangeProvider *range, Buffer *reply) {
  int *arguments = request->arguments;
  if (request->kind == KindMoveEndpointByRange)
    return CALL(range, MoveEndpointByRange, arguments[0], shared[arguments[1]].object, arguments[2]);
  BSTR found = NULL;
  HRESULT result = CALL(range, GetText, arguments[0], &found);
  put(reply, found, SysStringByteLen(found));
  SysFreeString(found);
  return result;
}

#define ON(Name, Pattern, method, ...)                                                       \
  case Kind##Name: {                                                                         \
    I##Pattern##Provider *pattern;                                                           \
    HRESULT result = patternOf(node, UIA_##Pattern##PatternId, &IID_I##Pattern##Provider, &pattern); \
    if (SUCCEEDED(result)) result = pattern ? CALL(pattern, method, ##__VA_ARGS__) : UIA_E_INVALIDOPERATION; \
    RELEASE(pattern);                                                                        \
    return result;                                                                           \
  }

// A call gives `one` object, `many`, or nothing.
static HRESULT onPattern(Request *request, Node *node, VARIANT value, void *one, SAFEARRAY **many) {
  int *arguments = request->arguments;
  switch (request->kind) {
    ON(Invoke, Invoke, Invoke)
    ON(Toggle, Toggle, Toggle)
    ON(SetValue, Value, SetValue, V_BSTR(&value))
    ON(SetRangeValue, RangeValue, SetValue, V_R8(&value))
    ON(Expand, ExpandCollapse, Expand)
    ON(Collapse, ExpandCollapse, Collapse)
    ON(Select, SelectionItem, Select)
    ON(AddToSelection, SelectionItem, AddToSelection)
    ON(RemoveFromSelection, SelectionItem, RemoveFromSelection)
    ON(Scroll, Scroll, Scroll, arguments[0], arguments[1])
    ON(ScrollIntoView, ScrollItem, ScrollIntoView)
    ON(DoDefaultAction, LegacyIAccessible, DoDefaultAction)
    ON(LegacySelect, LegacyIAccessible, Select, arguments[0])
    ON(Realize, VirtualizedItem, Realize)
    ON(GetItem, Grid, GetItem, arguments[0], arguments[1], one)
    ON(GetColumnHeaders, Table, GetColumnHeaders, many)
    ON(FindItemByProperty, ItemContainer, FindItemByProperty, arguments[0] < 0 ? NULL : shared[arguments[0]].object,
       arguments[1], value, one)
    ON(SelectedItems, Selection, GetSelection, many)
    ON(DocumentRange, Text, get_DocumentRange, one)
    ON(GetSelection, Text, GetSelection, many)
    default: return E_NOTIMPL;
  }
}

// S_FALSE if the element lacks it.
static HRESULT hasPattern(Node *node, PATTERNID id) {
  IUnknown *pattern;
  HRESULT result = patternOf(node, id, &IID_IUnknown, &pattern);
  RELEASE(pattern);
  return FAILED(result) || pattern ? result : S_FALSE;
}

static HRESULT perform(Request *request, Buffer *reply) {
  Ref at = request->at;
  if (!IsWindow(at.host) || (at.server && shared[at.id].disconnected)) return GONE;
  Node node = {at.window, at.host, at.server ? shared[at.id].object : NULL};
  switch (request->kind) {
    case KindWalk: return walkFrom(request, &node, reply);
    case KindNextSibling: return relative(request, &node, NavigateDirection_NextSibling, reply);
    case KindParent: return relative(request, &node, NavigateDirection_Parent, reply);
    case KindAtPoint: return atPoint(request, &node, reply);
    case KindSetFocus: return focus(&node);
    case KindHasPattern: return hasPattern(&node, request->arguments[0]);
    case KindGetText:
    case KindMoveEndpointByRange: return onRange(request, shared[at.id].object, reply);
    default: break;
  }
  if (request->kind >= KindInvoke && request->settings.autoSetFocus) focus(&node);
  VARIANT value = request->value.size ? takeVariant(&request->value) : (VARIANT){0};
  IUnknown *one = NULL;
  SAFEARRAY *many = NULL;
  HRESULT result = onPattern(request, &node, value, &one, &many);
  reportObject(request, one, reply);
  for (LONG i = 0; many && SUCCEEDED(SafeArrayGetElement(many, &i, &one)); i++) reportObject(request, one, reply);
  SafeArrayDestroy(many);
  VariantClear(&value);
  return result;
}

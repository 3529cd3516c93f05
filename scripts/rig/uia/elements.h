// The client's elements, patterns and text ranges. Each holds a Ref, and the settings of the client that made it.

static IUIAutomationElementVtbl elementMethods;
static IUIAutomationTextRangeVtbl rangeMethods;

static HRESULT lengthOf(void *array, int *length) { return *length = COUNT(array), S_OK; }

static HRESULT itemOf(void *array, int index, void *item) {
  if (index < 0 || index >= COUNT(array)) return E_INVALIDARG;
  addRef(*(Object **)item = ITEMS(array)[index]);
  return S_OK;
}

static IUIAutomationElementArrayVtbl elementArrayMethods = {.get_Length = (void *)lengthOf, .GetElement = (void *)itemOf};
static IUIAutomationTextRangeArrayVtbl rangeArrayMethods = {.get_Length = (void *)lengthOf, .GetElement = (void *)itemOf};

static HRESULT sendFrom(void *self, Request request, Buffer *reply) {
  request.at = OBJECT(self)->ref;
  request.settings = OBJECT(self)->settings;
  return submit(&request, reply);
}

// Sends the request and gives an array of what it found. With `nested`, deeper elements become cached children.
static HRESULT fetchAll(void *self, Request request, BOOL nested, void *found) {
  BOOL ranges = request.kind == KindDocumentRange || request.kind == KindGetSelection;
  Buffer reply = {0};
  HRESULT result = sendFrom(self, request, &reply);
  Object *parents[256] = {ranges ? CREATE(IUIAutomationTextRangeArray, rangeArrayMethods)
                                 : CREATE(IUIAutomationElementArray, elementArrayMethods)};
  while (SUCCEEDED(result) && hasMore(&reply)) {
    Object *item = ranges ? CREATE(IUIAutomationTextRange, rangeMethods) : CREATE(IUIAutomationElement, elementMethods);
    int depth = takeInt(&reply) * nested;
    item->ref = *(Ref *)take(&reply, sizeof(Ref));
    item->settings = OBJECT(self)->settings;
    item->scope = nested && depth < request.last ? TreeScope_Children : TreeScope_Element;
    Buffer values = takePart(&reply);
    put(&item->data, values.bytes, values.size);
    addItem(parents[depth], item);
    parents[depth + 1] = item;
  }
  free(reply.bytes);
  if (FAILED(result)) release(parents[0]);
  *(Object **)found = FAILED(result) ? NULL : parents[0];
  return result;
}

// Gives NULL if there is none.
static HRESULT fetchFirst(void *self, Request request, void *found) {
  Object *all;
  HRESULT result = fetchAll(self, request, request.first == 0, &all);
  *(Object **)found = NULL;
  if (all) itemOf(all, 0, found), release(all);
  return result;
}

static HRESULT tell(void *self, Request request) {
  Buffer reply = {0};
  return sendFrom(self, request, &reply);
}

// Sends a request that carries a value, and gives what it found if `found` is not NULL.
static HRESULT tellValue(void *self, Request request, VARIANT value, void *found) {
  putVariant(&request.value, &value);
  HRESULT result = found ? fetchFirst(self, request, found) : tell(self, request);
  free(request.value.bytes);
  return result;
}

#define ACTION(Name, Owner) \
  static HRESULT WINAPI do##Name(IUIAutomation##Owner##Pattern *self) { return tell(self, (Request){Kind##Name}); }
ACTION(Invoke, Invoke)
ACTION(Toggle, Toggle)
ACTION(Expand, ExpandCollapse)
ACTION(Collapse, ExpandCollapse)
ACTION(Select, SelectionItem)
ACTION(AddToSelection, SelectionItem)
ACTION(RemoveFromSelection, SelectionItem)
ACTION(ScrollIntoView, ScrollItem)
ACTION(DoDefaultAction, LegacyIAccessible)
ACTION(Realize, VirtualizedItem)

static HRESULT WINAPI setValue(IUIAutomationValuePattern *self, BSTR value) {
  return tellValue(self, (Request){KindSetValue}, ownedText(value), NULL);
}

static HRESULT WINAPI setRangeValue(IUIAutomationRangeValuePattern *self, double value) {
  return tellValue(self, (Request){KindSetRangeValue}, real(value), NULL);
}

static HRESULT WINAPI scroll(IUIAutomationScrollPattern *self, enum ScrollAmount across, enum ScrollAmount down) {
  return tell(self, (Request){KindScroll, .arguments = {across, down}});
}

static HRESULT WINAPI legacySelect(IUIAutomationLegacyIAccessiblePattern *self, LONG flags) {
  return tell(self, (Request){KindLegacySelect, .arguments = {flags}});
}

static HRESULT WINAPI getItem(IUIAutomationGridPattern *self, int row, int column, IUIAutomationElement **cell) {
  return fetchFirst(self, (Request){KindGetItem, .arguments = {row, column}}, cell);
}

static HRESULT WINAPI getColumnHeaders(IUIAutomationTablePattern *self, IUIAutomationElementArray **headers) {
  return fetchAll(self, (Request){KindGetColumnHeaders}, FALSE, headers);
}

static HRESULT WINAPI getSelectedItems(IUIAutomationSelectionPattern *self, IUIAutomationElementArray **items) {
  return fetchAll(self, (Request){KindSelectedItems}, FALSE, items);
}

static HRESULT WINAPI findItem(IUIAutomationItemContainerPattern *self, IUIAutomationElement *after, PROPERTYID id,
                               VARIANT value, IUIAutomationElement **found) {
  Request request = {KindFindItemByProperty, .arguments = {after ? OBJECT(after)->ref.id : -1, id}};
  return tellValue(self, request, value, found);
}

static HRESULT WINAPI getDocumentRange(IUIAutomationTextPattern *self, IUIAutomationTextRange **range) {
  return fetchFirst(self, (Request){KindDocumentRange}, range);
}

static HRESULT WINAPI getSelection(IUIAutomationTextPattern *self, IUIAutomationTextRangeArray **ranges) {
  return fetchAll(self, (Request){KindGetSelection}, FALSE, ranges);
}

static HRESULT WINAPI getText(IUIAutomationTextRange *self, int max, BSTR *found) {
  Buffer reply = {0};
  HRESULT result = sendFrom(self, (Request){KindGetText, .arguments = {max}}, &reply);
  *found = FAILED(result) ? NULL : SysAllocStringByteLen((char *)reply.bytes, reply.size);
  free(reply.bytes);
  return result;
}

static HRESULT WINAPI moveEndpoint(IUIAutomationTextRange *self, enum TextPatternRangeEndpoint own,
                                   IUIAutomationTextRange *other, enum TextPatternRangeEndpoint others) {
  return tell(self, (Request){KindMoveEndpointByRange, .arguments = {own, OBJECT(other)->ref.id, others}});
}

static IUIAutomationTextRangeVtbl rangeMethods = {.GetText = getText, .MoveEndpointByRange = moveEndpoint};

#define PATTERN(Name, ...)                                          \
  case UIA_##Name##PatternId: {                                     \
    static IUIAutomation##Name##PatternVtbl methods = {__VA_ARGS__}; \
    return CREATE(IUIAutomation##Name##Pattern, methods);           \
  }

static Object *createPattern(PATTERNID id) {
  switch (id) {
    PATTERN(Invoke, .Invoke = doInvoke)
    PATTERN(Toggle, .Toggle = doToggle)
    PATTERN(Value, .SetValue = setValue)
    PATTERN(RangeValue, .SetValue = setRangeValue)
    PATTERN(ExpandCollapse, .Expand = doExpand, .Collapse = doCollapse)
    PATTERN(SelectionItem, .Select = doSelect, .AddToSelection = doAddToSelection,
            .RemoveFromSelection = doRemoveFromSelection)
    PATTERN(Scroll, .Scroll = scroll)
    PATTERN(ScrollItem, .ScrollIntoView = doScrollIntoView)
    PATTERN(LegacyIAccessible, .Select = legacySelect, .DoDefaultAction = doDoDefaultAction)
    PATTERN(VirtualizedItem, .Realize = doRealize)
    PATTERN(Selection, .GetCurrentSelection = getSelectedItems)
    PATTERN(Grid, .GetItem = getItem)
    PATTERN(Table, .GetCurrentColumnHeaders = getColumnHeaders)
    PATTERN(ItemContainer, .FindItemByProperty = findItem)
    PATTERN(Text, .get_DocumentRange = getDocumentRange, .GetSelection = getSelection)
  }
  return NULL;
}

static HRESULT WINAPI getPattern(IUIAutomationElement *self, PATTERNID id, IUnknown **found) {
  *found = NULL;
  HRESULT result = tell(self, (Request){KindHasPattern, .arguments = {id}});
  if (result != S_OK) return FAILED(result) ? result : S_OK;
  Object *pattern = createPattern(id);
  if (!pattern) return E_NOTIMPL;
  pattern->ref = OBJECT(self)->ref;
  pattern->settings = OBJECT(self)->settings;
  *found = (IUnknown *)pattern;
  return S_OK;
}

static Request walkOf(enum TreeScope scope, Buffer properties) {
  int last = scope & TreeScope_Descendants ? 250 : scope & TreeScope_Children ? 1 : 0;
  return (Request){KindWalk, .first = !(scope & TreeScope_Element), last, MAXLONG, .properties = properties};
}

static HRESULT WINAPI buildUpdatedCache(IUIAutomationElement *self, IUIAutomationCacheRequest *cache,
                                        IUIAutomationElement **updated) {
  Request request = walkOf(OBJECT(cache)->scope | TreeScope_Element, OBJECT(cache)->data);
  request.view = OBJECT(cache)->view;
  return fetchFirst(self, request, updated);
}

static HRESULT WINAPI findAll(IUIAutomationElement *self, enum TreeScope scope, IUIAutomationCondition *condition,
                              IUIAutomationCacheRequest *cache, IUIAutomationElementArray **found) {
  if (OBJECT(cache)->scope != TreeScope_Element) return E_NOTIMPL;
  Request request = walkOf(scope, OBJECT(cache)->data);
  request.condition = OBJECT(condition)->data;
  return fetchAll(self, request, FALSE, found);
}

static HRESULT WINAPI findFirst(IUIAutomationElement *self, enum TreeScope scope, IUIAutomationCondition *condition,
                                IUIAutomationElement **found) {
  if (scope & TreeScope_Element) return E_NOTIMPL;
  Request request = walkOf(scope, (Buffer){0});
  request.condition = OBJECT(condition)->data;
  request.limit = 1;
  return fetchFirst(self, request, found);
}

static HRESULT WINAPI getCachedValue(IUIAutomationElement *self, PROPERTYID id, BOOL noDefault, VARIANT *value) {
  VariantInit(value);
  for (Buffer values = OBJECT(self)->data; hasMore(&values); takeInt(&values), takePart(&values)) {
    if (takeInt(&values) != id) continue;
    VARIANT cached = takeVariant(&values);
    if (V_VT(&cached) == VT_EMPTY && noDefault) return V_VT(value) = VT_UNKNOWN, UiaGetReservedNotSupportedValue(&V_UNKNOWN(value));
    if (V_VT(&cached) == VT_EMPTY) cached = byDefault(id);
    if (V_VT(&cached) == VT_ERROR) return V_ERROR(&cached);
    return *value = cached, S_OK;
  }
  return E_INVALIDARG;
}

static HRESULT WINAPI getCurrentValue(IUIAutomationElement *self, PROPERTYID id, BOOL noDefault, VARIANT *value) {
  IUIAutomationElement *fresh;
  VariantInit(value);
  HRESULT result = fetchFirst(self, walkOf(TreeScope_Element, (Buffer){(BYTE *)&id, sizeof id}), &fresh);
  if (fresh) result = getCachedValue(fresh, id, noDefault, value), RELEASE(fresh);
  return result;
}

// Gives NULL for an element without children, and an error if they were not asked for.
static HRESULT WINAPI getCachedChildren(IUIAutomationElement *self, IUIAutomationElementArray **children) {
  *children = COUNT(self) ? CREATE(IUIAutomationElementArray, elementArrayMethods) : NULL;
  for (int i = 0; i < COUNT(self); i++) addRef(ITEMS(self)[i]), addItem(OBJECT(*children), ITEMS(self)[i]);
  return OBJECT(self)->scope == TreeScope_Children ? S_OK : E_INVALIDARG;
}

static HRESULT WINAPI setFocus(IUIAutomationElement *self) { return tell(self, (Request){KindSetFocus}); }

static IUIAutomationElementVtbl elementMethods = {
    .SetFocus = setFocus,
    .FindFirst = findFirst,
    .FindAllBuildCache = findAll,
    .BuildUpdatedCache = buildUpdatedCache,
    .GetCurrentPropertyValueEx = getCurrentValue,
    .GetCachedPropertyValueEx = getCachedValue,
    .GetCurrentPattern = getPattern,
    .GetCachedChildren = getCachedChildren,
};

// An element's children are its provider's, then its child windows. A reply lists elements depth first,
// each as its depth, its Ref and its (property, value) pairs.

static IRawElementProviderSimpleVtbl hostMethods;

// The provider is borrowed.
static Node nodeOf(IRawElementProviderSimple *provider, HWND nearestWindow) {
  IRawElementProviderSimple *host = NULL;
  CALL(provider, get_HostRawElementProvider, &host);
  HWND window = host && host->lpVtbl == &hostMethods ? OBJECT(host)->ref.window : NULL;
  RELEASE(host);
  return (Node){window, window ? window : nearestWindow, provider};
}

static IRawElementProviderSimple *navigate(IRawElementProviderSimple *from, enum NavigateDirection direction) {
  IRawElementProviderFragment *fragment = as(from, &IID_IRawElementProviderFragment), *next = NULL;
  if (fragment) CALL(fragment, Navigate, direction, &next);
  IRawElementProviderSimple *found = as(next, &IID_IRawElementProviderSimple);
  RELEASE(next);
  RELEASE(fragment);
  return found;
}

static void putEntry(Buffer *reply, int depth, Ref ref, Buffer values) {
  putInt(reply, depth);
  put(reply, &ref, sizeof ref);
  putPart(reply, values.bytes, values.size);
}

static void report(Request *request, Node *node, int depth, Buffer *reply) {
  Buffer values = {0}, ids = request->properties;
  for (ids.at = 0; hasMore(&ids);) {
    PROPERTYID id = takeInt(&ids);
    VARIANT value = providedBy(node, id);
    putInt(&values, id);
    putVariant(&values, &value);
    VariantClear(&value);
  }
  Ref ref = {node->window, node->host};
  if (node->provider) ref.server = serverOfThisThread(), ref.id = share(node->provider);
  putEntry(reply, depth, ref, values);
  free(values.bytes);
}

typedef struct {
  Request *request;
  Buffer *reply;
  // Windows that a provider has placed among its own children.
  Buffer placed;
  // How deep the raw tree has gone. Some providers list an ancestor as a child.
  int nesting;
} Walk;

static BOOL isPlaced(Walk *walk, HWND window) {
  for (walk->placed.at = 0; hasMore(&walk->placed);)
    if (takeInt(&walk->placed) == HandleToLong(window)) return TRUE;
  return FALSE;
}

// Each window has a provider of its own, and so costs requests of its own.
static HRESULT visitWindow(Walk *walk, HWND window, int depth) {
  Request inner = *walk->request;
  inner.kind = KindWalk;
  inner.depth = depth;
  inner.asChildWindow = TRUE;
  Buffer added = {.at = walk->reply->size};
  HRESULT result = connectTo(window, inner.settings.connectionMs, &inner.at);
  if (SUCCEEDED(result)) result = submit(&inner, walk->reply);
  for (added.bytes = walk->reply->bytes, added.size = walk->reply->size; hasMore(&added); takePart(&added)) {
    take(&added, sizeof(int) + sizeof(Ref));
    walk->request->limit--;
  }
  return result == GONE ? S_OK : result;
}

static HRESULT visit(Walk *walk, Node *node, int depth) {
  Request *request = walk->request;
  if (node->window) putInt(&walk->placed, HandleToLong(node->window));
  // The children of an element that is not in the view take its place.
  if (depth == 0 || satisfies(node, request->view)) {
    if (depth >= request->first && satisfies(node, request->condition)) {
      report(request, node, depth, walk->reply);
      request->limit--;
    }
    depth++;
  }
  if (depth > request->last) return S_OK;
  if (++walk->nesting > 200) return E_FAIL;
  HRESULT result = S_OK;
  IRawElementProviderSimple *child = navigate(node->provider, NavigateDirection_FirstChild), *next;
  for (; child; RELEASE(child), child = next) {
    Node below = nodeOf(child, node->host);
    result = visit(walk, &below, depth);
    next = SUCCEEDED(result) && request->limit > 0 ? navigate(child, NavigateDirection_NextSibling) : NULL;
  }
  HWND window = node->window ? GetWindow(node->window, GW_CHILD) : NULL;
  for (; window && SUCCEEDED(result) && request->limit > 0; window = GetWindow(window, GW_HWNDNEXT))
    if (IsWindowVisible(window) && !isPlaced(walk, window)) result = visitWindow(walk, window, depth);
  walk->nesting--;
  return result;
}

static HRESULT walkFrom(Request *request, Node *node, Buffer *reply) {
  // A window whose provider names a parent is listed by that parent.
  IRawElementProviderSimple *parent = request->asChildWindow ? navigate(node->provider, NavigateDirection_Parent) : NULL;
  if (parent) return RELEASE(parent), S_OK;
  VARIANT id = propertyOf(node, UIA_RuntimeIdPropertyId);
  if (V_VT(&id) == VT_ERROR && V_ERROR(&id) == GONE) return GONE;
  VariantClear(&id);
  Walk walk = {request, reply};
  HRESULT result = visit(&walk, node, request->depth);
  free(walk.placed.bytes);
  return result;
}

// In the raw view. It does not go on from a provider's elements to other windows.
static HRESULT relative(Request *request, Node *node, enum NavigateDirection direction, Buffer *reply) {
  IRawElementProviderSimple *next = navigate(node->provider, direction);
  if (!next) return S_OK;
  Node found = nodeOf(next, node->host);
  report(request, &found, 0, reply);
  RELEASE(next);
  return S_OK;
}

// One shape for every COM object here. Each kind uses the fields that it needs.
typedef struct Object {
  void **methods;
  LONG references;
  const IID *iid;
  Ref ref;
  Settings settings;
  enum TreeScope scope;
  // An element's cached (property, value) pairs, a cache request's properties, or a condition.
  Buffer data;
  // A cache request's tree filter.
  Buffer view;
  // An array's entries, or an element's cached children.
  Buffer items;
} Object;

#define OBJECT(pointer) ((Object *)(pointer))
#define ITEMS(object) ((Object **)OBJECT(object)->items.bytes)
#define COUNT(object) ((int)(OBJECT(object)->items.size / sizeof(Object *)))
#define CREATE(Interface, table) create((void **)&table, sizeof table / sizeof(void *), &IID_##Interface)

static ULONG WINAPI addRef(Object *self) { return InterlockedIncrement(&self->references); }

static ULONG WINAPI release(Object *self) {
  ULONG left = InterlockedDecrement(&self->references);
  if (left) return left;
  for (int i = 0; i < COUNT(self); i++) release(ITEMS(self)[i]);
  free(self->data.bytes);
  free(self->view.bytes);
  free(self->items.bytes);
  free(self);
  return 0;
}

static HRESULT WINAPI queryInterface(Object *self, REFIID iid, void **found) {
  BOOL inherited = IsEqualIID(iid, &IID_IUnknown) ||
                   (self->iid == &IID_IUIAutomation2 && IsEqualIID(iid, &IID_IUIAutomation));
  *found = inherited || IsEqualIID(iid, self->iid) ? self : NULL;
  return *found ? (addRef(self), S_OK) : E_NOINTERFACE;
}

// On x64 the caller clears the stack, so this fits any method.
static HRESULT WINAPI notImplemented(void) { return E_NOTIMPL; }

static void *create(void **methods, int count, const IID *iid) {
  methods[0] = queryInterface;
  methods[1] = addRef;
  methods[2] = release;
  for (int i = 3; i < count; i++)
    if (!methods[i]) methods[i] = notImplemented;
  Object *self = malloc(sizeof *self);
  *self = (Object){methods, 1, iid};
  return self;
}

// Takes over the caller's reference.
static void addItem(Object *list, Object *item) { put(&list->items, &item, sizeof item); }

// The controls and menus of sample.c.
static LRESULT CALLBACK spy(HWND window, UINT message, WPARAM w, LPARAM l, UINT_PTR id, DWORD_PTR data) {
  logInput(window, message, w, l);
  return DefSubclassProc(window, message, w, l);
}

static HWND add(int id, const WCHAR *class, const WCHAR *text, DWORD style, int x, int y, int width, int height) {
  HWND control = CreateWindowW(class, text, WS_CHILD | WS_VISIBLE | style, x, y, width, height, form,
                               (HMENU)(INT_PTR)id, NULL, NULL);
  SetWindowFont(control, GetStockObject(DEFAULT_GUI_FONT), FALSE);
  SetWindowSubclass(control, spy, 0, 0);
  return control;
}

static HWND field(int id, const WCHAR *label, const WCHAR *class, DWORD style, int x, int y, int height) {
  add(-1, WC_STATICW, label, 0, x, y + 3, 70, 18);
  return add(id, class, L"", WS_TABSTOP | WS_BORDER | style, x + 75, y, 230, height);
}

static HTREEITEM addNode(HTREEITEM parent, WCHAR *text) {
  TVINSERTSTRUCTW node = {parent, TVI_LAST, .item = {TVIF_TEXT, .pszText = text}};
  return TreeView_InsertItem(item(FOLDERS), &node);
}

static void addControls(void) {
  field(NAME, L"Name", WC_EDITW, ES_AUTOHSCROLL, 10, 10, 22);
  field(PASSWORD, L"Password", WC_EDITW, ES_AUTOHSCROLL | ES_PASSWORD, 10, 40, 22);
  Edit_LimitText(field(DIGITS, L"Digits", WC_EDITW, ES_NUMBER, 10, 70, 22), 5);
  SetWindowTextW(field(READ_ONLY, L"Read only", WC_EDITW, ES_READONLY, 10, 100, 22), L"Fixed \u4f60\u597d");
  Edit_LimitText(
      field(NOTES, L"Notes", WC_EDITW, ES_MULTILINE | ES_WANTRETURN | ES_AUTOVSCROLL | WS_VSCROLL, 10, 130, 90), 0);
  add(SUBSCRIBE, WC_BUTTONW, L"Subscribe", WS_TABSTOP | BS_AUTOCHECKBOX, 85, 228, 80, 20);
  Button_SetCheck(add(SMALL, WC_BUTTONW, L"Small", WS_TABSTOP | WS_GROUP | BS_AUTORADIOBUTTON, 180, 228, 60, 20),
                  BST_CHECKED);
  add(LARGE, WC_BUTTONW, L"Large", BS_AUTORADIOBUTTON, 250, 228, 60, 20);
  field(COLOUR, L"Colour", WC_COMBOBOXW, WS_GROUP | CBS_DROPDOWNLIST, 10, 255, 120);
  field(FRUIT, L"Fruit", WC_LISTBOXW, LBS_NOTIFY | WS_VSCROLL, 10, 288, 70);
  field(FILES, L"Files", WC_LISTVIEWW, LVS_REPORT | LVS_SINGLESEL | LVS_SHOWSELALWAYS, 335, 10, 90);
  field(FOLDERS, L"Folders", WC_TREEVIEWW, TVS_HASBUTTONS | TVS_HASLINES | TVS_LINESATROOT | TVS_SHOWSELALWAYS, 335,
        108, 80);
  field(TABS, L"Tabs", WC_TABCONTROLW, 0, 335, 196, 28);
  field(VOLUME, L"Volume", TRACKBAR_CLASSW, 0, 335, 230, 28);
  field(CANVAS, L"Canvas", L"FarhandCanvas", WS_VSCROLL | WS_HSCROLL, 335, 266, 92);
  for (int bar = SB_HORZ; bar <= SB_VERT; bar++) SetScrollRange(item(CANVAS), bar, 0, 1000, FALSE);

  WCHAR *colours[] = {L"Red", L"Green", L"Blue"}, *files[] = {L"a.txt", L"b.txt", L"c.txt"},
        *tabs[] = {L"General", L"Advanced", L"About"};
  WCHAR *fruit[] = {L"Apple", L"Banana", L"Cherry", L"Date",  L"Elderberry",
                    L"Fig",   L"Grape",  L"Kiwi",   L"Lemon", L"Mango"};
  SendMessageW(item(FILES), LVM_INSERTCOLUMNW, 0,
               (LPARAM) & (LVCOLUMNW){LVCF_TEXT | LVCF_WIDTH, .cx = 200, .pszText = L"File"});
  for (int i = 0; i < 3; i++) {
    SendMessageW(item(COLOUR), CB_ADDSTRING, 0, (LPARAM)colours[i]);
    SendMessageW(item(FILES), LVM_INSERTITEMW, 0, (LPARAM) & (LVITEMW){LVIF_TEXT, i, .pszText = files[i]});
    SendMessageW(item(TABS), TCM_INSERTITEMW, i, (LPARAM) & (TCITEMW){TCIF_TEXT, .pszText = tabs[i]});
  }
  for (int i = 0; i < 10; i++) SendMessageW(item(FRUIT), LB_ADDSTRING, 0, (LPARAM)fruit[i]);
  SendMessageW(item(COLOUR), CB_SETCURSEL, 0, 0);
  addNode(addNode(TVI_ROOT, L"Documents"), L"Letters");
  addNode(TVI_ROOT, L"Pictures");

  WCHAR *buttons[] = {L"Submit",        L"Disabled",    L"Open dialog",   L"Hang",
                      L"Rename target", L"Move target", L"Remove target", L"Target"};
  for (int i = 0; i < 8; i++)
    add(SUBMIT + i, WC_BUTTONW, buttons[i], WS_TABSTOP, 10 + i % 4 * 130, 370 + i / 4 * 34, 120, 26);
  EnableWindow(item(DISABLED), FALSE);
  add(STATUS, WC_STATICW, L"Ready", 0, 10, 445, 400, 18);
  add(CLOCK, WC_STATICW, L"", 0, 560, 445, 80, 18);

  HMENU bar = CreateMenu(), file = CreatePopupMenu(), help = CreatePopupMenu();
  AppendMenuW(file, MF_STRING, SAVE, L"&Save\tCtrl+S");
  AppendMenuW(file, MF_STRING, EXIT, L"E&xit");
  AppendMenuW(help, MF_STRING, ABOUT, L"&About");
  AppendMenuW(bar, MF_POPUP, (UINT_PTR)file, L"&File");
  AppendMenuW(bar, MF_POPUP, (UINT_PTR)help, L"&Help");
  SetMenu(form, bar);
}

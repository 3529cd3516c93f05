using System.Collections.Generic;

namespace Farhand {
  /// Delphi, Visual Basic and ATL give the standard controls class names of their own. The controls still say what they are.
  static class WindowClasses {
    const int WM_GETOBJECT = 0x3D, QueryClassNameIndex = -12, FirstIndex = 65536, PatienceMs = 200;
    static readonly Recent<string, string> answers = new Recent<string, string>(1024);

    static readonly Dictionary<long, string> byIndex = new Dictionary<long, string> {
      { 0, "ListBox" }, { 2, "Button" }, { 3, "Static" }, { 4, "Edit" }, { 5, "ComboBox" }, { 11, "msctls_statusbar32" },
      { 12, "ToolbarWindow32" }, { 13, "msctls_progress32" }, { 15, "SysTabControl32" }, { 17, "SysHeader32" },
      { 18, "msctls_trackbar32" }, { 19, "SysListView32" }, { 25, "SysTreeView32" }, { 28, "RichEdit" },
    };

    /// The standard class that a child window is built on, or else its own.
    public static string Behind(Window child) {
      string key = child.ProcessId + child.ClassName, standard;
      if (answers[key] != null) return answers[key];
      long index;
      if (!child.TrySend(WM_GETOBJECT, 0, QueryClassNameIndex, PatienceMs, out index)) return child.ClassName;
      return answers[key] = byIndex.TryGetValue(index - FirstIndex, out standard) ? standard : child.ClassName;
    }
  }
}

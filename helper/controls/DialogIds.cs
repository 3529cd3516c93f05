using System;
using System.Collections.Generic;

namespace Farhand {
  /// The dialog ids that one read of a window finds, kept for the next.
  sealed class DialogIds {
    static readonly Recent<long, DialogIds> lastRead = new Recent<long, DialogIds>(16);
    readonly Dictionary<long, Tuple<string, string>> found = new Dictionary<long, Tuple<string, string>>(), before;

    /// With `recalls`, a control that has the name that it had at the last read keeps its id unasked.
    public DialogIds(Window window, bool recalls) {
      DialogIds last = recalls ? lastRead[window.Id] : null;
      before = last == null ? new Dictionary<long, Tuple<string, string>>() : last.found;
      lastRead[window.Id] = this;
    }

    public string Of(Control control) {
      Tuple<string, string> known;
      lock (before) before.TryGetValue(control.Host.Id, out known);
      // Only its id tells one nameless pane from the one that an app puts in its place.
      if (known == null || known.Item1 == "" || known.Item1 != control.Name) known = Tuple.Create(control.Name, Ask(control.Host));
      lock (found) found[control.Host.Id] = known;
      return known.Item2;
    }

    public static string Ask(Window control) {
      int id = control.ControlId;
      return id > 0 && id < 0xFFFF ? id.ToString() : "";
    }
  }
}

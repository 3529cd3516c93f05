using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// Lists and finds top-level windows, with Win32 alone.
  static class Windows {
    /// The last stands for each tab of Windows Terminal. It counts as visible and may have a title bar, but is never drawn.
    static readonly string[] Decorations = { "tooltips_class32", "SysShadow", "Ghost", "IME", "MSCTFIME UI", "PseudoConsoleWindow" };

    /// By process and title, because Windows Forms gives a form a new handle when it leaves the taskbar.
    static readonly Recent<string, bool> wasShown = new Recent<string, bool>(1024);

    public static void NoteShown(Window window, string title) { wasShown[window.ProcessId + title] = true; }

    static List<Window> TopLevel() {
      List<Window> all = Compositor.TopLevelWindows();
      all.ForEach(Window.ClassRecall(0));
      return all;
    }

    /// Only those that were seen on the screen: apps keep many others that are not meant to be shown.
    public static List<Window> Hidden() { return TopLevel().FindAll(WasHidden); }

    static bool WasHidden(Window window) {
      return Window.MayBeHidden(window.Style) && wasShown[window.ProcessId + window.Title] && window.Hidden;
    }

    /// Front to back, untitled ones included.
    public static List<Window> Shown() { return ShownOf(TopLevel()); }

    static List<Window> ShownOf(List<Window> all) {
      var visible = all.FindAll(window => (window.Style & Window.VisibleStyle) != 0);
      return Shell.SurfacesMissingFrom(all).Concat(visible).Where(window => !Decorations.Any(window.ClassName.Is)
        && !window.ClassName.Holds(".tooltips_class32.") && !Compositor.Cloaks(window) && !window.Rect.IsEmpty).ToList();
    }

    public static List<Window> Listed() { return Nameable(Shown()).FindAll(window => !Shell.IsTaskbar(window)); }

    /// What a caller can name: the listed windows and the taskbar. One with a title bar counts even if that is empty.
    static List<Window> Nameable(List<Window> shown) {
      return shown.FindAll(window => (window.Title != "" || window.HasTitleBar) && (Shell.IsTaskbar(window) || !Shell.IsFixture(window)));
    }

    public static List<Window> PopupsOf(Window window) { return Shown().Where(other => other.IsPopupOf(window)).ToList(); }
    public static List<Map> Describe(IEnumerable<Window> windows) {
      var front = new Lazy<Window>(() => Window.Foreground);
      return windows.Select(window => window.Describe(front.Value)).ToList();
    }
    public static Map Describe(Window window) { return window == null ? null : window.Describe(); }

    public static Map List(Map args) {
      if (!args.Has("matching")) return new Map { { "windows", Describe(All(args.Flag("withHidden"))) } };
      Session.RequireActive();
      return new Map { { "windows", Describe(Matching(args.Child("matching"))) } };
    }

    static IEnumerable<Window> All(bool withHidden) {
      List<Window> all = TopLevel();
      all.ForEach(window => window.Pin());
      return Nameable(ShownOf(all)).Concat(all.Where(window => withHidden && WasHidden(window)));
    }

    public static Map Pointer(Map args) {
      Spot cursor = Devices.Cursor;
      Window under = Window.Under(args.Has("at") ? Spot.From(args.Child("at")) : cursor);
      return new Map { { "cursor", cursor.ToMap() } }.With("foreground", Describe(Window.Foreground))
        .With("under", Describe(under));
    }

    static List<Window> Matching(Map reference) {
      if (reference.Has("windowId")) {
        return new[] { Window.WithId(reference.Long("windowId")) }.Where(w => w.Visible && w.Root.Is(w)).ToList();
      }
      string title = reference.Text("title", "").Trim();
      if (title == "" && !reference.Has("processId")) return new[] { Window.Foreground }.Where(w => w != null).ToList();
      var matches = (title == "" ? Listed() : Nameable(Shown())).Where(w => w.Title.Holds(title)
        && (!reference.Has("processId") || w.Process.Id == reference.Int("processId"))).ToList();
      // A process means its main window, whose dialogs are then listed with it.
      var meant = title == "" ? matches.FindAll(w => !matches.Any(w.IsPopupOf)) : matches;
      var best = meant.FindAll(w => title == "" ? w.Title != "" : w.Title.Is(title));
      return best.Count > 0 ? best : meant;
    }

    static List<Window> MatchingHidden(Map reference) {
      if (reference.Has("windowId")) return new[] { Window.WithId(reference.Long("windowId")) }.Where(w => w.Hidden).ToList();
      string title = reference.Text("title", "").Trim();
      return title == "" ? new List<Window>() : Hidden().FindAll(w => w.Title.Holds(title));
    }

    public static Window Find(Map reference, bool orHidden = false) {
      var matches = Matching(reference);
      if (matches.Count == 0 && orHidden) matches = MatchingHidden(reference);
      if (matches.Count == 0) throw Fault.NotFound("window", Name(reference));
      if (matches.Count == 1) return matches[0];
      throw Fault.Ambiguous(Name(reference), matches, w => w.Id.ToString(), w => "windowId " + w.Id + " " + w.Label);
    }

    /// The window of an observation, provided that it is still the same window of the same process.
    public static Window Expected(Map expected, bool orHidden = false) {
      Window window = Window.WithId(expected.Long("windowId"));
      if (!window.Visible) {
        if (!window.Hidden) throw Fault.Stale("window", "the window has closed").With("closed", true);
        if (!orHidden) throw Fault.Stale("window", "the window is hidden, and window_control's restore shows it again");
      }
      if (!window.Process.Matches(expected)) {
        throw new Fault("ProcessChanged", "it was pid " + expected.Int("processId") + " and is now a different "
          + window.Process.FileName + ", pid " + window.Process.Id);
      }
      if (window.ClassName != expected.Text("className")) {
        throw Fault.Stale("window", "its id now belongs to another window");
      }
      return window;
    }

    static string Name(Map reference) {
      if (reference.Has("windowId")) return "id " + reference.Long("windowId");
      if (reference.Text("title", "").Trim() != "") return "the title " + reference.Text("title").Quoted();
      return reference.Has("processId") ? "process " + reference.Int("processId") : "\"the foreground window\"";
    }
  }
}

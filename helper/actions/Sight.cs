using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// What became of a window: the look operation, and the end of perform.
  sealed class Sight {
    const int SettleMs = 600, DialogMs = 3000, RepaintMs = 60, ClosingMs = 300, MaxOpenedListed = 3, PauseMs = 5;
    public readonly List<long> Known;
    readonly ActionContext context;
    readonly Window window;
    readonly Map look;
    /// The process's windows when it had settled.
    List<Window> family;
    string familyFacts;
    bool isSteady;
    /// The answer to the request's `next`.
    Map found;

    public Sight(ActionContext context, Map look) {
      this.context = context;
      this.look = look;
      window = context.Window;
      Known = look.Has("known") ? look.Ids("known") : (context.Family ?? context.ListFamily()).ConvertAll(other => other.Id);
    }

    public static Map Run(Map args) {
      Map expected = args.Child("window");
      Window window = Window.WithId(expected.Long("windowId"));
      return new Sight(new ActionContext(window, args), args).AddTo(new Map(), true);
    }

    bool IsOpen { get { return (window.Visible || window.Hidden) && window.Process.Matches(context.Expected); } }

    /// What was done stands whatever goes wrong here.
    public Map AddTo(Map result, bool mayBeBusy) {
      try {
        if (look.Flag("settle") && mayBeBusy) Settle();
        if (look.Has("subject")) result["subject"] = IsOpen && window.Visible ? InspectSubject() : null;
        // After the subject, so that the search is no older than the effect that was read back.
        if (isSteady && look.Has("subject")) found = SearchForNext();
        result.With("next", found);
        if (look.Has("list") && IsOpen) result["snapshot"] = Snapshot.Take(new Elements(window, context.Request), look.Child("list"), true);
      } catch (Exception error) {
        if (IsOpen) result["problem"] = Fault.From(error).Wire;
        else if (look.Has("subject")) result["subject"] = null;
      }
      var opened = Opened();
      if (look.Has("listOpened")) {
        result["openedSnapshots"] = opened.Take(MaxOpenedListed)
          .Select(other => Snapshot.TakeIfPossible(other, context.Request, look.Child("listOpened")))
          .Where(snapshot => snapshot != null).ToList();
      }
      if (look.Has("owner")) result.With("ownerSnapshot", ListOwner(look.Child("owner")));
      return AddWindows(result, opened);
    }

    public Map AddWindows(Map result, List<Window> opened = null) {
      bool isOpen = IsOpen;
      if (!isOpen) result.Remove("snapshot");
      else result["window"] = result.Has("snapshot") ? result.Child("snapshot")["window"] : window.Describe();
      ProcessIdentity process = isOpen ? window.Process : ProcessIdentity.Of(context.Expected.Int("processId"));
      result["process"] = isOpen || process.Matches(context.Expected) && ProcessIdentity.IsRunning(process.Id) ? process.ToMap() : null;
      return result.With("opened", Windows.Describe(opened ?? Opened()));
    }

    public Map Inspect(Node node) {
      Map subject = look.Child("subject");
      var inspection = new Map { { "element", node.Describe(0, subject.Int("maxValueLength")) }, { "blocked", !node.Host.Root.Enabled } };
      inspection.With("checks", Controls.FieldChecks(node.Host) ?? Controls.FieldChecks(node.Host.Root));
      if (node.Can("value") && ErrorIcons.AreAt(node.Host)) inspection["hasErrorIcon"] = true;
      if (node.Can("value")) inspection.With("gridRow", GridRows.Around(node));
      if (node is UiaNode) inspection.With("heldRow", ((UiaNode)node).WpfRow()).With("range", ((UiaNode)node).Range());
      if (GridRows.IsClosedEntry(node)) inspection["editorClosed"] = true;
      if (!subject.Has("axis")) return inspection;
      Node scrolled = ElementCalls.Scrollable(node);
      double position = scrolled.Can("scroll") ? scrolled.ScrollPosition(subject.Text("axis") == "horizontal") : double.NaN;
      return double.IsNaN(position) ? inspection : inspection.With("scrolled", position);
    }

    Map InspectSubject() {
      Node node = context.Node;
      Map subject = look.Child("subject");
      // While its dialog is open, an app may still be inside the call that opened it, and answer no other.
      if (node != null && !node.Host.Root.Enabled) return new Map { { "element", node.Describe(0, -1) }, { "blocked", true } };
      if (node == null) Session.RequireActive();
      node = node != null ? node.Refresh() : subject.Has("key") ? context.Elements.Find(subject.Text("key"))
        : context.FocusedElement(subject.Flag("ofAnyKind"));
      return node == null ? null : Inspect(node);
    }

    /// A combo box's list is a window of its own, but its rows are the box's elements.
    List<Window> Opened() {
      var opened = (family == null || look.Has("list") ? context.ListFamily() : family)
        .FindAll(other => !Known.Contains(other.Id) && other.ClassName != "ComboLBox");
      if (window.Exists) return opened;
      // It may live on, hidden, under a new handle.
      opened.AddRange(Windows.Hidden().Where(other => other.Process.Matches(context.Expected)
        && other.Title == context.Expected.Text("title", null)));
      return opened;
    }

    void Settle() {
      bool afterInput = look.Flag("afterInput");
      if ((context.Input != null || afterInput) && !InputQueue.AwaitEmpty(window)) return;
      // Toolkits with their own elements update them a frame or two after the input.
      if (context.DrawsLater || afterInput && PostedInput.Objection(window) != null) Call.Sleep(RepaintMs);
      JavaApps.LetCatchUp(window);
      bool searches = context.Request.Has("next") && !look.Has("subject");
      if (!searches || !SettlesWhileSearching()) Call.Until(SettleMs, () => !window.Drain() || IsFamilyUnchanged());
      // A window is also hidden for a moment on its way to being destroyed.
      Call.Until(ClosingMs, () => !window.Hidden);
      if (!window.Visible) SettleBehind();
    }

    /// A window that has closed answers at once, while its app still works on the answer and may open the next dialog.
    void SettleBehind() {
      Window behind = context.ListFamily().FirstOrDefault();
      familyFacts = null;
      if (behind != null) Call.Until(SettleMs, () => !behind.Drain() || IsFamilyUnchanged());
      // What was listed before the wait is out of date.
      family = null;
    }

    /// The search for the next step's element fills the pause between two looks, and counts only if they agree.
    bool SettlesWhileSearching() {
      if (!window.Drain()) return true;
      IsFamilyUnchanged();
      long began = Call.Now;
      Map surfaces = SearchForNext();
      if (Call.Now < began + PauseMs) Call.Sleep(1);
      if (!window.Drain(Call.Now < began + PauseMs ? Messages.DrainRounds : 1)) return true;
      if (!IsFamilyUnchanged()) return false;
      found = surfaces;
      return true;
    }

    bool IsFamilyUnchanged() {
      family = context.ListFamily();
      // A modal dialog disables its owner well before it shows itself.
      if (AreAllBlocked(family)) Call.Until(DialogMs, () => !AreAllBlocked(context.ListFamily()));
      string before = familyFacts;
      familyFacts = string.Join("|", family.Select(other => other.Id + other.Title + other.Enabled));
      return isSteady = familyFacts == before;
    }

    static bool AreAllBlocked(List<Window> windows) { return windows.Count > 0 && windows.All(other => !other.Enabled); }

    /// Null when none is asked for, or when it fails: the next step's own search will say why.
    Map SearchForNext() {
      Map request = context.Request;
      try {
        return request.Has("next") ? Find.Run(request.Child("next").With("accessibility", request.Text("accessibility", null))) : null;
      } catch (Exception) {
        return null;
      }
    }

    Map ListOwner(Map wanted) {
      Window owner = Window.WithId(wanted.Long("windowId"));
      if (window.Visible && (!owner.Enabled || window.Kind != "dialog")) return null;
      try {
        return owner.Visible && owner.Drain() ? Snapshot.TakeIfPossible(owner, context.Request, wanted.Child("list")) : null;
      } catch (Fault) {
        return null;
      }
    }
  }
}

using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// What a UI Automation element can be told to do.
  sealed partial class UiaNode {
    const int ActionMs = 3000, DrawMs = 8000, RestMs = 50;

    public override void Invoke() {
      Perform(() => {
        bool hasPattern = element.Cached<bool>(UiaProperty.IsInvokePatternAvailable);
        if (hasPattern) Pattern<IUIAutomationInvokePattern>(UiaPattern.Invoke).Invoke();
        else Pattern<IUIAutomationLegacyIAccessiblePattern>(UiaPattern.LegacyIAccessible).DoDefaultAction();
      });
    }

    public override void Toggle() { Perform(() => Pattern<IUIAutomationTogglePattern>(UiaPattern.Toggle).Toggle()); }
    public override void ScrollIntoView() {
      Perform(() => Pattern<IUIAutomationScrollItemPattern>(UiaPattern.ScrollItem).ScrollIntoView());
      AwaitDrawing(() => {
        Node now = Refresh();
        return now == null || !now.Rect.IsEmpty && !now.Is("offscreen");
      });
    }
    public override void SetValue(string text) {
      Perform(() => Pattern<IUIAutomationValuePattern>(UiaPattern.Value).SetValue(text));
    }
    public override void SetRangeValue(double value) {
      Perform(() => Pattern<IUIAutomationRangeValuePattern>(UiaPattern.RangeValue).SetValue(value));
    }

    public override void Expand(bool open) {
      Perform(() => {
        var pattern = Pattern<IUIAutomationExpandCollapsePattern>(UiaPattern.ExpandCollapse);
        if (open) pattern.Expand();
        else pattern.Collapse();
      });
    }

    public override void Select(string mode) {
      Perform(() => {
        var pattern = Pattern<IUIAutomationSelectionItemPattern>(UiaPattern.SelectionItem);
        if (mode == "add") pattern.AddToSelection();
        else if (mode == "remove") pattern.RemoveFromSelection();
        else pattern.Select();
      });
    }

    public override void Scroll(bool horizontal, int steps, bool page) {
      // A decrement goes up or left.
      ScrollAmount amount = steps < 0
        ? page ? ScrollAmount.LargeDecrement : ScrollAmount.SmallDecrement
        : page ? ScrollAmount.LargeIncrement : ScrollAmount.SmallIncrement;
      bool tellsPosition = true;
      for (int i = 0; i < Math.Abs(steps); i++) {
        double before = ScrollPosition(horizontal);
        Perform(() => Pattern<IUIAutomationScrollPattern>(UiaPattern.Scroll).Scroll(horizontal
          ? amount : ScrollAmount.NoAmount, horizontal ? ScrollAmount.NoAmount : amount));
        // The position is a percentage, or -1 where nothing scrolls.
        bool hasRoom = steps < 0 ? before > 0.01 : before >= 0 && before < 99.99;
        if (hasRoom && tellsPosition) tellsPosition = AwaitDrawing(() => ScrollPosition(horizontal) != before);
      }
    }

    /// WPF scrolls only when it next has time to draw. Until then a click would miss, and a later step would take
    /// the movement for its own.
    static bool AwaitDrawing(Func<bool> moved) {
      for (long end = Call.Now + Math.Min(DrawMs, Call.Remaining / 2); Call.Now < end; Call.Sleep(RestMs)) {
        if (moved()) return true;
      }
      return false;
    }

    public override double ScrollPosition(bool horizontal) {
      return Number(horizontal ? UiaProperty.ScrollHorizontalScrollPercent : UiaProperty.ScrollVerticalScrollPercent);
    }

    public override bool Focus() {
      Call.Commit();
      return Ask(() => { element.SetFocus(); return this; }) != null
        && Call.Until(200, () => HoldsFocus(Refresh() ?? this));
    }

    /// A combo box or a date picker passes the focus on to its field.
    static bool HoldsFocus(Node node) {
      return node.Is("focused") || node.Can("value") && node.Can("expand-collapse") && node.Children().Any(child => child.Is("focused"));
    }

    /// A pattern may not return until the dialog that it opened is closed. It is then left running, and never called again.
    void Perform(Action action) {
      // A drop-down's entry opens a dialog that belongs to the form behind it.
      int thread = Host.ThreadId;
      Func<List<Window>> nearby = () => Windows.Shown().FindAll(other => other.ThreadId == thread || other.IsPopupOf(window));
      var before = nearby();
      bool finished = false;
      Exception failure = null;
      var gate = new object();
      Call.Commit();
      Workers.Start(() => {
        try { action(); } catch (Exception error) { failure = error; }
        if (failure is TimeoutException) WaitForApp();
        lock (gate) {
          finished = true;
          UiaHealth.SetBlocked(window, false);
        }
      });
      Func<bool> done = () => { lock (gate) return finished; };
      Func<bool> dialogOpened = () => nearby().Any(shown => !before.Any(shown.Is));
      bool accounted = Call.Until(100, done) || Call.Until(ActionMs, () => done() || dialogOpened());
      lock (gate) if (!finished) UiaHealth.SetBlocked(window, true);
      if (!accounted) throw Fault.UnknownOutcome(Label + " was told, and the app has not answered");
      if (failure == null) return;
      if (Uia.IsGone(failure)) throw Fault.UnknownOutcome(Label + " went away while it was being told");
      string refusal = Refusal(failure);
      if (refusal != null) throw Fault.Unsupported(Label + " refused: " + refusal);
      throw Fault.UnknownOutcome("UI Automation reported: " + failure.Message);
    }

    /// The client has given up on a pattern, but the app may still be inside it.
    void WaitForApp() {
      while (true) {
        try {
          element.Current(UiaProperty.IsEnabled);
          return;
        } catch (Exception error) {
          if (!(error is TimeoutException)) return;
        }
      }
    }

    /// Only a number comes from the app. Null if it is not one of those by which a provider declines.
    static string Refusal(Exception failure) {
      const int NotEnabled = unchecked((int)0x80040200), NotSupported = unchecked((int)0x80040204);
      if (failure.HResult == NotEnabled) return "it is disabled or read-only.";
      if (failure is ArgumentException) return "it does not take that value.";
      if (failure is NotImplementedException || failure.HResult == NotSupported) return "it cannot do that.";
      return failure is InvalidOperationException ? "it cannot do that now." : null;
    }
  }
}

using System;
using System.Collections.Generic;
using System.Linq;
using System.Windows.Automation;

namespace Farhand {
  /// What a UI Automation element can be told to do.
  sealed partial class UiaNode {
    const int ActionMs = 3000;

    public override void Invoke() { Perform(() => Pattern<InvokePattern>(InvokePattern.Pattern).Invoke()); }
    public override void Toggle() { Perform(() => Pattern<TogglePattern>(TogglePattern.Pattern).Toggle()); }
    public override void ScrollIntoView() {
      Perform(() => Pattern<ScrollItemPattern>(ScrollItemPattern.Pattern).ScrollIntoView());
    }
    public override void SetValue(string text) {
      Perform(() => Pattern<ValuePattern>(ValuePattern.Pattern).SetValue(text));
    }
    public override void SetRangeValue(double value) {
      Perform(() => Pattern<RangeValuePattern>(RangeValuePattern.Pattern).SetValue(value));
    }

    public override void Expand(bool open) {
      Perform(() => {
        var pattern = Pattern<ExpandCollapsePattern>(ExpandCollapsePattern.Pattern);
        if (open) pattern.Expand();
        else pattern.Collapse();
      });
    }

    public override void Select(string mode) {
      Perform(() => {
        var pattern = Pattern<SelectionItemPattern>(SelectionItemPattern.Pattern);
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
      for (int i = 0; i < Math.Abs(steps); i++) {
        Perform(() => Pattern<ScrollPattern>(ScrollPattern.Pattern).Scroll(horizontal
          ? amount : ScrollAmount.NoAmount, horizontal ? ScrollAmount.NoAmount : amount));
      }
    }

    public override double ScrollPosition(bool horizontal) {
      object percent = Ask(() => element.GetCurrentPropertyValue(horizontal
        ? ScrollPattern.HorizontalScrollPercentProperty : ScrollPattern.VerticalScrollPercentProperty));
      return percent is double ? (double)percent : double.NaN;
    }

    public override bool Focus() {
      Call.Commit();
      return Ask(() => { element.SetFocus(); return this; }) != null
        && Call.Until(200, () => (Refresh() ?? this).Is("focused"));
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
      if (failure is InvalidOperationException || failure is ArgumentException) {
        throw Fault.Unsupported(Label + " refused: " + failure.Message);
      }
      throw Fault.UnknownOutcome("UI Automation reported: " + failure.Message);
    }
  }
}

using System;
using System.Collections.Generic;
using System.IO;
using System.Threading;
using System.Windows;
using System.Windows.Automation;
using System.Windows.Automation.Peers;
using System.Windows.Automation.Provider;
using System.Windows.Controls;
using System.Windows.Threading;

/// A field that can also be toggled, and whose peer has one quirk. It logs each read of its value.
public class Odd : StackPanel {
  public static string Log;
  /// Set it to false to end a hang.
  public static bool Hanging = true;
  public string Caption, Quirk;

  protected override AutomationPeer OnCreateAutomationPeer() => new Peer(this);

  class Peer(Odd odd) : FrameworkElementAutomationPeer(odd), IValueProvider, IToggleProvider {
    // WPF also asks its peers by itself, and would end the app on an exception.
    bool Is(string quirk) => odd.Quirk == quirk && Environment.StackTrace.Contains("ElementUtil");
    void Note(string what) => File.AppendAllText(Log, $"{{\"event\":\"{what}\",\"control\":\"{odd.Caption}\"}}\n");

    protected override string GetNameCore() {
      if (odd.Quirk == "slow") Thread.Sleep(10);
      if (Is("hangs")) Note("hanging");
      // The app goes on taking messages, as one does whose provider is stuck on another thread.
      for (; Hanging && Is("hangs"); Thread.Sleep(20)) Dispatcher.Invoke(() => { }, DispatcherPriority.SystemIdle);
      return odd.Caption;
    }

    protected override List<AutomationPeer> GetChildrenCore() =>
      Is("vanishes") ? throw new ElementNotAvailableException() : base.GetChildrenCore();
    protected override bool IsPasswordCore() => Is("shy") ? throw new InvalidOperationException() : odd.Quirk == "password";
    protected override bool IsEnabledCore() => Is("shy") ? throw new InvalidOperationException() : true;
    protected override Rect GetBoundingRectangleCore() =>
      odd.Quirk == "infinite" ? new Rect(0, 0, double.PositiveInfinity, 5) : base.GetBoundingRectangleCore();
    protected override AutomationControlType GetAutomationControlTypeCore() => AutomationControlType.Edit;
    public override object GetPattern(PatternInterface pattern) =>
      pattern is PatternInterface.Value or PatternInterface.Toggle ? this : null;

    public bool IsReadOnly => false;
    public string Value {
      get {
        if (odd.Quirk != "slow") Note("valueRead");
        return odd.Quirk == "mute" ? throw new InvalidOperationException() : odd.Quirk is "password" or "shy" ? "hunter2" : "a";
      }
    }
    public void SetValue(string value) => throw new InvalidOperationException();

    public ToggleState ToggleState => ToggleState.Off;
    public void Toggle() => Note("toggled");
  }
}

/// Describes itself as Windows Terminal's control does: a Text of the class TermControl, with only the text pattern.
public class TermControl : TextBox {
  protected override AutomationPeer OnCreateAutomationPeer() => new Peer(this);

  class Peer(TermControl owner) : TextBoxAutomationPeer(owner) {
    protected override string GetClassNameCore() => "TermControl";
    protected override string GetNameCore() => "PowerShell";
    protected override AutomationControlType GetAutomationControlTypeCore() => AutomationControlType.Text;
    public override object GetPattern(PatternInterface pattern) => pattern is PatternInterface.Text ? base.GetPattern(pattern) : null;
  }
}

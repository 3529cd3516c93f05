using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Windows.Automation;

namespace Farhand {
  /// The UI Automation source. Every call into it goes through Guard, because any of them can hang for good.
  static class Uia {
    const int PatienceMs = 5000, StartMs = 20000, BusyMs = 1500;
    static readonly Recent<string, Node> seen = new Recent<string, Node>(10000);
    static readonly Recent<long, bool> woken = new Recent<long, bool>(256);
    static volatile bool started;

    public static Node Root(Window window) {
      if (!started) Guard(window, StartMs, Start);
      foreach (Window page in window.Descendants()
        .Where(child => child.ClassName == "Chrome_RenderWidgetHostHWND" && !woken[child.Id])) Wake(page);
      Node root = Of(window, window);
      if (root == null) throw Fault.NotFound("window", "id " + window.Id);
      return root;
    }

    /// Null when `part` has gone.
    public static Node Of(Window part, Window window) {
      UiaNode node = Guard(window, () => UiaNode.Read(AutomationElement.FromHandle(part.Handle), window, part));
      return node == null ? null : node.Served(null);
    }

    public static void Remember(Node node) { seen[node.Key] = node; }

    /// Null when the element is gone or not part of `window`.
    public static Node Find(Window window, string key) {
      Node known = seen[key];
      Node fresh = known != null && known.Host.Root.BelongsTo(window) ? known.Refresh() : null;
      if (fresh != null && fresh.Key == key) return fresh;
      return Walk.Descend(Root(window).Children(), 64).Select(visit => visit.Node).FirstOrDefault(node => node.Key == key);
    }

    public static T Guard<T>(Window window, Func<T> work) { return Guard(window, PatienceMs, work); }

    /// Gives the type's default when the element has gone.
    static T Guard<T>(Window window, int ms, Func<T> work) {
      try {
        return Workers.Within(Math.Min(ms, Math.Max(250, Call.Remaining / 2)), work);
      } catch (Fault) {
        throw;
      } catch (Exception error) {
        if (IsGone(error)) return default(T);
        // A busy app answers nothing. Its UI Automation will work again as soon as it does.
        if (error is TimeoutException && (User.IsHungAppWindow(window.Handle) || !window.Responds(BusyMs))) {
          throw Messages.Hung(window);
        }
        throw UiaHealth.Failed(window, error, !started);
      }
    }

    public static bool IsGone(Exception error) {
      const int ElementNotAvailable = unchecked((int)0x80040201);
      return error is ElementNotAvailableException || error is COMException && error.HResult == ElementNotAvailable;
    }

    /// UI Automation loads its proxies for classic controls on first use, by looking at the calling stack frame. Under
    /// PowerShell that can throw once and leave them unloaded, so the first use is this method, and it tries twice.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static bool Start() {
      var proxies = typeof(AutomationElement).Assembly.GetName();
      proxies.Name = "UIAutomationClientsideProviders";
      for (int attempt = 0; attempt < 2; attempt++) {
        try {
          ClientSettings.RegisterClientSideProviderAssembly(proxies);
          break;
        } catch (NullReferenceException) {
        } catch (ProxyAssemblyNotLoadedException) {
        }
      }
      // If even the desktop cannot be described, the fault is the system's and not an app's.
      UiaNode.Probe(AutomationElement.RootElement);
      return started = true;
    }

    static void Wake(Window page) {
      woken[page.Id] = true;
      Msaa.Touch(page);
      Call.Until(1500, () => {
        Node content = Of(page, page.Root);
        return content == null || content.Children().Any();
      });
    }
  }
}

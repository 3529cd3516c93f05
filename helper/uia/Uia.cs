using System;
using System.Linq;
using System.Runtime.ExceptionServices;

namespace Farhand {
  /// The UI Automation source. Every request goes through Guard, because not all of them keep to the client's timeouts.
  static class Uia {
    const int PatienceMs = 5000, StartMs = 20000, BusyMs = 1500, WakeMs = 1500, WakeAgainMs = 10000,
      StaysAwakeMs = 60000;
    static readonly Recent<string, Node> seen = new Recent<string, Node>(10000);
    static readonly Recent<long, long> awakeUntil = new Recent<long, long>(256);
    /// UIA_E_ELEMENTNOTAVAILABLE, and what the proxy for Active Accessibility passes on in its place: an object or a
    /// server that is disconnected, and a window that no longer exists.
    static readonly uint[] goneResults = { 0x80040201, 0x800401FD, 0x80010108, 0x800706BA, 0x80070578 };
    static volatile bool started;

    public static Node Root(Window window) {
      if (!started) started = Guard(window, StartMs, () => UiaClient.Instance != null);
      foreach (Window page in window.Descendants()
        .Where(child => child.ClassName == "Chrome_RenderWidgetHostHWND" && Call.Now >= awakeUntil[child.Id])) Wake(page);
      Node root = Of(window, window);
      if (root == null) throw Fault.NotFound("window", "id " + window.Id);
      return root;
    }

    /// Null when `part` has gone.
    public static Node Of(Window part, Window window) {
      UiaNode node = Guard(window, () => UiaNode.Read(UiaClient.Instance.ElementFromHandle(part.Handle), window, part));
      return node == null ? null : node.Served(null);
    }

    public static void Remember(Node node) { seen[node.Key] = node; }

    /// Null when the element is gone or not part of `window`.
    public static Node Find(Window window, string key) {
      Node known = seen[key];
      Node fresh = known != null && known.Host.Root.BelongsTo(window) ? known.Refresh() : null;
      if (known is UnmadeRow) return fresh;
      // A WPF element that has been taken out of its window still answers, and can be invoked. It only has no place.
      if (fresh != null && fresh.Key == key && !fresh.Rect.IsEmpty) return fresh;
      return Walk.Descend(Root(window).Children(), 64).Select(visit => visit.Node).FirstOrDefault(node => node.Key == key);
    }

    /// Gives the type's default when the element has gone.
    public static T Guard<T>(Window window, Func<T> work) { return Guard(window, PatienceMs, work); }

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

    /// Null when the provider fails: one element that does is no reason to give up on its app.
    public static T Ask<T>(Window window, Func<T> question) where T : class {
      return Guard(window, () => Tolerantly(question));
    }

    /// The attribute lets an access violation be caught.
    [HandleProcessCorruptedStateExceptions]
    public static T Tolerantly<T>(Func<T> question) where T : class {
      try {
        return question();
      } catch (Exception error) {
        if (error is Fault || error is TimeoutException) throw;
        return null;
      }
    }

    public static bool IsGone(Exception error) { return goneResults.Contains(unchecked((uint)error.HResult)); }

    /// Chromium builds a page's tree once a client has asked for its object 1 and for a name. It may drop the tree
    /// again when nobody reads it, so every page is woken anew after a while, and an empty one sooner.
    static void Wake(Window page) {
      const int WM_GETOBJECT = 0x3D;
      page.Send(WM_GETOBJECT, 0, 1);
      Msaa.Touch(page);
      bool filled = Call.Until(WakeMs, () => {
        Node content = Of(page, page.Root);
        return content == null || Walk.Descend(content.Children(), 2).Any(visit => visit.Node.Type != "Document");
      });
      awakeUntil[page.Id] = Call.Now + (filled ? StaysAwakeMs : WakeAgainMs);
    }
  }
}

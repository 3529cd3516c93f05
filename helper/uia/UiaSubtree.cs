using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// Everything below one element, fetched at once: the tree in one request, and the fields' values in another.
  sealed class UiaSubtree {
    const int SlowMs = 2000, PatienceMs = 8000, RetryMs = 120000;
    static readonly string[] lists = { "ListBox", "ComboBox", "SysListView32", "SysTreeView32" };
    static readonly Recent<string, long> slowUntil = new Recent<string, long>(256);
    readonly IUIAutomationElement root;
    readonly Call call = Call.Current;
    readonly int effects = Call.Current.Effects;
    readonly Lazy<Dictionary<string, string>> values;

    public UiaSubtree(IUIAutomationElement root, Window host) {
      this.root = root;
      values = new Lazy<Dictionary<string, string>>(() => Attempt(host, "values", SlowMs, FetchValues));
    }

    /// A request for a subtree has no limit of size. These windows can hold any number of rows, and list them all.
    public static bool MayBeHuge(Window window) {
      string kind = Controls.BaseClass(window);
      return window.Visible && (lists.Any(list => list.Is(kind)) || Controls.IsForms(window) && kind.Is("Window"));
    }

    /// The element with its whole subtree, or null if it is better read level by level.
    public static IUIAutomationElement Fetch(IUIAutomationElement element, Window host, IUIAutomationCacheRequest request) {
      return Attempt(host, "tree", SlowMs, () => element.BuildUpdatedCache(request));
    }

    /// Null if the app cannot be searched. A slow search still beats a walk by levels.
    public static IUIAutomationElement[] Search(IUIAutomationElement element, Window host, IUIAutomationCondition condition,
      IUIAutomationCacheRequest request) {
      return Attempt(host, "search", PatienceMs,
        () => element.FindAllBuildCache(TreeScope.Descendants, condition, request).Each().ToArray());
    }

    /// False only if the app says that no element of the window meets the condition.
    public static bool MayHold(Window host, IUIAutomationCondition condition) {
      var first = Attempt(host, "search", PatienceMs,
        () => new[] { UiaClient.Instance.ElementFromHandle(host.Handle).FindFirst(TreeScope.Descendants, condition) });
      return first == null || first[0] != null;
    }

    /// Null if the request fails or gives no answer. After one that took `slowMs`, its kind is left out for a while.
    static T Attempt<T>(Window host, string kind, int slowMs, Func<T> request) where T : class {
      // LibreOffice hangs for good: a sheet has a billion cells.
      if (Call.Now < slowUntil[kind + host.Id] || host.Root.ClassName.Begins("SAL")) return null;
      long start = Call.Now;
      try {
        return Workers.Within(Math.Min(PatienceMs, Math.Max(250, Call.Remaining / 3)), () => Uia.Tolerantly(request));
      } catch (TimeoutException) {
        slowMs = 0;
        return null;
      } finally {
        if (Call.Now - start >= slowMs) slowUntil[kind + host.Id] = Call.Now + RetryMs;
      }
    }

    /// Null when the element must be asked itself, as it must once anything has been done to the app.
    public string ValueOf(string key) {
      string value;
      bool current = Call.Current == call && call.Effects == effects;
      return current && values.Value != null && values.Value.TryGetValue(key, out value) ? value : null;
    }

    Dictionary<string, string> FetchValues() {
      var fields = UiaClient.Instance.get_ControlViewCondition()
        .And(UiaProperty.IsValuePatternAvailable, true).And(UiaProperty.IsPassword, false);
      var request = UiaClient.Request(TreeScope.Element, new[] { UiaProperty.RuntimeId, UiaProperty.ValueValue });
      var found = new Dictionary<string, string>();
      foreach (IUIAutomationElement field in root.FindAllBuildCache(TreeScope.Descendants, fields, request).Each()) {
        found[field.Key() ?? ""] = field.Cached<string>(UiaProperty.ValueValue);
      }
      return found;
    }
  }
}

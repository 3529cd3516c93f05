using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// The one COM client, the requests and conditions that are made with it, and short forms of its calls.
  static class UiaClient {
    const int ConnectionMs = 5000, TransactionMs = 10000, IgnoreCase = 1, MatchSubstring = 2, MaxWords = 8;
    static readonly Lazy<IUIAutomation2> instance = new Lazy<IUIAutomation2>(Create);

    public static IUIAutomation2 Instance { get { return instance.Value; } }

    static IUIAutomation2 Create() {
      var client = (IUIAutomation2)new CUIAutomation8();
      // Otherwise each pattern would first take the focus, and with it the foreground.
      client.put_AutoSetFocus(0);
      client.put_ConnectionTimeout(ConnectionMs);
      client.put_TransactionTimeout(TransactionMs);
      return client;
    }

    /// A request covers the control view.
    public static IUIAutomationCacheRequest Request(TreeScope scope, IEnumerable<UiaProperty> properties) {
      IUIAutomationCacheRequest request = Instance.CreateCacheRequest();
      request.put_TreeScope(scope);
      foreach (UiaProperty property in properties) request.AddProperty(property);
      return request;
    }

    public static IUIAutomationCondition And(this IUIAutomationCondition first, UiaProperty property, object value) {
      return Instance.CreateAndCondition(first, Instance.CreatePropertyCondition(property, value));
    }

    /// Word by word, since a space may stand for a line break.
    /// Windows before 10 1809 cannot look for a part. There it gives `first` alone, which only finds more.
    public static IUIAutomationCondition AndNameHolds(this IUIAutomationCondition first, string part) {
      try {
        return part.Split(' ').Where(word => word != "").Take(MaxWords).Aggregate(first, (all, word) =>
          Instance.CreateAndCondition(all,
            Instance.CreatePropertyConditionEx(UiaProperty.Name, word, IgnoreCase | MatchSubstring)));
      } catch (ArgumentException) {
        return first;
      }
    }

    /// An empty list may come as null.
    public static IEnumerable<IUIAutomationElement> Each(this IUIAutomationElementArray elements) {
      return Enumerable.Range(0, elements == null ? 0 : elements.get_Length()).Select(index => elements.GetElement(index));
    }

    /// Asks the app.
    public static object Current(this IUIAutomationElement element, UiaProperty property) {
      return element.GetCurrentPropertyValueEx(property, 0);
    }

    /// `onError` stands for a property that the provider failed to give.
    public static T Cached<T>(this IUIAutomationElement element, UiaProperty property, T onError = default(T)) {
      object value;
      if (element.GetCachedPropertyValueEx(property, 0, out value) < 0) return onError;
      return value is T ? (T)value : default(T);
    }

    /// UI Automation's own default, for a provider that does not say, is disabled. A spinner's arrows do not say.
    public static bool IsEnabled(this IUIAutomationElement element) {
      object value;
      return element.GetCachedPropertyValueEx(UiaProperty.IsEnabled, 1, out value) < 0 || !false.Equals(value);
    }

    /// Null when the provider gives no id.
    public static string Key(this IUIAutomationElement element) {
      int[] id = element.Cached<int[]>(UiaProperty.RuntimeId);
      return id == null || id.Length == 0 ? null : "u" + string.Join(".", id);
    }
  }
}

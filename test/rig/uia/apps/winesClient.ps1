# Describes a window through the helper's own declarations, with the calls that Wine's client has, and names those that it lacks.
param([string] $Folder, [int] $Window)
$ErrorActionPreference = 'Stop'
$probe = @'
namespace Farhand {
  struct Spot { public int X, Y; }

  public static class Probe {
    public static string[] Describe(int window) {
      var client = (IUIAutomation2)new CUIAutomation8();
      IUIAutomationCacheRequest request = client.CreateCacheRequest();
      request.put_TreeScope(TreeScope.Element);
      foreach (var property in new[] { UiaProperty.RuntimeId, UiaProperty.ControlType, UiaProperty.Name }) request.AddProperty(property);
      IUIAutomationElement root = client.ElementFromHandle(new IntPtr(window)).BuildUpdatedCache(request);
      Func<IUIAutomationCondition, string> names = condition => string.Join(", ",
        root.FindAllBuildCache(TreeScope.Descendants, condition, request).Each()
          .Where(found => found.Cached<int>(UiaProperty.ControlType) == (int)UiaControlType.Button)
          .Select(found => found.Cached<string>(UiaProperty.Name)));
      IUIAutomationElement first = root.FindFirst(TreeScope.Descendants, client.get_ControlViewCondition());
      IUIAutomationCondition any = client.get_ControlViewCondition();
      var others = new Dictionary<string, Action> {
        { "put_AutoSetFocus", () => client.put_AutoSetFocus(0) },
        { "put_ConnectionTimeout", () => client.put_ConnectionTimeout(5000) },
        { "put_TransactionTimeout", () => client.put_TransactionTimeout(5000) },
        { "ElementFromPoint", () => client.ElementFromPoint(new Spot()) },
        { "get_RawViewWalker", () => client.get_RawViewWalker() },
        { "CreateAndCondition", () => client.CreateAndCondition(any, any) },
        { "CreatePropertyConditionEx", () => client.CreatePropertyConditionEx(UiaProperty.Name, "o", 3) },
        { "SetFocus", () => first.SetFocus() },
        { "GetCurrentPattern", () => first.GetCurrentPattern(UiaPattern.Invoke) },
        { "GetCachedChildren", () => root.GetCachedChildren() },
      };
      return new[] {
        root.Key() + " " + (UiaControlType)root.Cached<int>(UiaProperty.ControlType) + " " + root.Cached<string>(UiaProperty.Name),
        "first: " + first.Current(UiaProperty.Name),
        "all: " + names(client.get_ControlViewCondition()),
        "controls: " + names(client.CreatePropertyCondition(UiaProperty.IsControlElement, true)),
        "others: " + names(client.CreatePropertyCondition(UiaProperty.IsControlElement, false)) + ".",
        "lacks: " + string.Join(" ", others.Where(call => Lacks(call.Value)).Select(call => call.Key)),
      };
    }

    static bool Lacks(Action call) {
      try { call(); } catch (NotImplementedException) { return true; }
      return false;
    }
  }
}
'@
$sources = 'UiaIds', 'UiaInterfaces', 'UiaClient' | ForEach-Object { [IO.File]::ReadAllLines("$Folder\$_.cs") }
$usings, $rest = $sources.Where({ $_ -match '^using ' }, 'Split')
Add-Type -IgnoreWarnings -WarningAction Ignore (@($usings | Select-Object -Unique) + $rest + $probe -join "`n")
try { [Farhand.Probe]::Describe($Window) } catch { "$($_.Exception.InnerException)" }

# Describes a window through the helper's own declarations, with only the calls that Wine's client has.
param([string] $Folder, [int] $Window)
$ErrorActionPreference = 'Stop'
$probe = @'
namespace Farhand {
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
      return new[] {
        root.Key() + " " + (UiaControlType)root.Cached<int>(UiaProperty.ControlType) + " " + root.Cached<string>(UiaProperty.Name),
        "first: " + first.Current(UiaProperty.Name),
        "all: " + names(client.get_ControlViewCondition()),
        "controls: " + names(client.CreatePropertyCondition(UiaProperty.IsControlElement, true)),
        "others: " + names(client.CreatePropertyCondition(UiaProperty.IsControlElement, false)) + ".",
      };
    }
  }
}
'@
$sources = 'UiaIds', 'UiaInterfaces', 'UiaClient' | ForEach-Object { [IO.File]::ReadAllLines("$Folder\$_.cs") }
$usings, $rest = $sources.Where({ $_ -match '^using ' }, 'Split')
Add-Type (@($usings | Select-Object -Unique) + $rest + $probe -join "`n")
try { [Farhand.Probe]::Describe($Window) } catch { "$($_.Exception.InnerException)" }

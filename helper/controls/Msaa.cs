using System;
using System.Runtime.InteropServices;
using Accessibility;

namespace Farhand {
  /// Active Accessibility, for the little that neither messages nor UI Automation give.
  static class Msaa {
    const int ClientObject = -4, CheckButton = 0x2C, RadioButton = 0x2D, CheckedState = 0x10, MixedState = 0x20;
    static readonly Recent<string, bool> plainButtons = new Recent<string, bool>(10000);

    [DllImport("oleacc.dll")]
    static extern int AccessibleObjectFromWindow(IntPtr window, int id, ref Guid kind,
      [MarshalAs(UnmanagedType.Interface)] out object found);

    /// An owner-drawn button, as all of Windows Forms' are, does not say by its style what kind it is.
    public static string ButtonType(Window button, out int check) {
      string key = button.ProcessId + "." + button.Id;
      int[] facts = plainButtons[key] ? null : Query(button,
        self => new[] { Convert.ToInt32(self.get_accRole(0)), Convert.ToInt32(self.get_accState(0)) });
      check = facts == null ? 0 : (facts[1] & MixedState) != 0 ? 2 : (facts[1] & CheckedState) != 0 ? 1 : 0;
      if (facts != null && facts[0] == CheckButton) return "CheckBox";
      if (facts != null && facts[0] == RadioButton) return "RadioButton";
      plainButtons[key] = true;
      return "Button";
    }

    /// Whether a row of a list that draws itself is ticked. Null when it has no box to tick.
    public static bool? IsRowChecked(Window list, int index) {
      int[] facts = Query(list, self => {
        var row = self.get_accChild(index + 1) as IAccessible;
        return row == null ? new[] { Convert.ToInt32(self.get_accRole(index + 1)), Convert.ToInt32(self.get_accState(index + 1)) }
          : new[] { Convert.ToInt32(row.get_accRole(0)), Convert.ToInt32(row.get_accState(0)) };
      });
      return facts == null || facts[0] != CheckButton ? (bool?)null : (facts[1] & CheckedState) != 0;
    }

    /// Chromium builds its tree only once an assistive tool has asked for a name.
    public static void Touch(Window window) { Query(window, self => self.get_accName(0)); }

    /// Null when the window has no answer.
    static T Query<T>(Window window, Func<IAccessible, T> ask) where T : class {
      try {
        return Workers.Within(10000, () => {
          Guid kind = typeof(IAccessible).GUID;
          object found;
          if (AccessibleObjectFromWindow(window.Handle, ClientObject, ref kind, out found) != 0 || found == null) {
            return null;
          }
          try { return ask((IAccessible)found); } finally { if (Marshal.IsComObject(found)) Marshal.ReleaseComObject(found); }
        });
      } catch (TimeoutException) {
        throw Messages.Hung(window);
      } catch (Fault) {
        throw;
      } catch (Exception) {
        return null;
      }
    }
  }
}

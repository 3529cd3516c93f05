using System;
using System.ComponentModel;
using System.Runtime.InteropServices;
using System.Security;
using System.Threading;

namespace Farhand {
  /// Toasts, message boxes and beeps.
  static class Notify {
    const int BalloonMs = 8000;

    [StructLayout(LayoutKind.Sequential, CharSet = CharSet.Unicode)]
    struct IconData {
      public int Size;
      public IntPtr Window;
      public int Id, Flags, Callback;
      public IntPtr Icon;
      [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 128)] public string Tip;
      public int State, StateMask;
      [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 256)] public string Message;
      public int Version;
      [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 64)] public string Title;
      public int MessageFlags;
      public Guid Guid;
      public IntPtr BalloonIcon;
    }

    [DllImport("shell32.dll", CharSet = CharSet.Unicode)]
    static extern bool Shell_NotifyIcon(int action, ref IconData data);
    [DllImport("user32.dll", CharSet = CharSet.Unicode)]
    static extern int MessageBox(IntPtr owner, string text, string title, int kind);
    [DllImport("user32.dll", CharSet = CharSet.Unicode)] static extern IntPtr LoadIcon(IntPtr module, IntPtr name);

    public static Map Show(Map args) {
      string title = args.Text("title"), message = args.Text("message");
      Type manager = RuntimeType("Windows.UI.Notifications", "ToastNotificationManager");
      Call.Commit();
      if (manager != null) Toast(manager, title, message, args.Text("appId"));
      else Balloon(title, message);
      return new Map();
    }

    public static Map Box(Map args) {
      const int InformationOnTop = 0x40040;
      string title = args.Text("title"), text = args.Text("text");
      int thread = 0;
      Window box = null;
      Call.Commit();
      Workers.Start(() => {
        thread = Kernel.GetCurrentThreadId();
        MessageBox(IntPtr.Zero, text, title, InformationOnTop);
      });
      if (!Call.Until(5000, () => (box = Windows.Shown().Find(window => window.ThreadId == thread)) != null)) {
        throw Fault.Failed("The message box did not appear.");
      }
      return new Map { { "window", box.Describe() } };
    }

    public static Map Beep(Map args) {
      Call.Commit();
      if (!Kernel.Beep(Math.Max(37, Math.Min(32767, args.Int("frequency", 800))),
        Math.Max(1, Math.Min(5000, args.Int("ms", 200))))) throw new Win32Exception();
      return new Map();
    }

    /// By reflection, because compiling against the Windows Runtime needs an SDK. Null where there is none.
    static Type RuntimeType(string space, string name) {
      try {
        return Type.GetType(space + "." + name + ", " + space + ", ContentType=WindowsRuntime");
      } catch (Exception) {
        return null;
      }
    }

    static void Toast(Type manager, string title, string message, string appId) {
      Type documentType = RuntimeType("Windows.Data.Xml.Dom", "XmlDocument");
      object document = Activator.CreateInstance(documentType);
      string xml = "<toast><visual><binding template=\"ToastGeneric\"><text>" + SecurityElement.Escape(title)
        + "</text><text>"
        + SecurityElement.Escape(message) + "</text></binding></visual></toast>";
      documentType.GetMethod("LoadXml", new[] { typeof(string) }).Invoke(document, new object[] { xml });
      object toast = Activator.CreateInstance(RuntimeType("Windows.UI.Notifications", "ToastNotification"), document);
      var create = manager.GetMethod("CreateToastNotifier", new[] { typeof(string) });
      object notifier = create.Invoke(null, new object[] { appId });
      create.ReturnType.GetMethod("Show").Invoke(notifier, new[] { toast });
      string setting = "Enabled";
      try {
        setting = create.ReturnType.GetProperty("Setting").GetValue(notifier, null).ToString();
      } catch (System.Reflection.TargetInvocationException) {
        // Windows has no setting for an app until it has shown a toast.
      }
      if (setting != "Enabled") {
        throw Fault.Failed("Windows did not show the notification (" + setting + "). Turn notifications on in Settings.");
      }
    }

    static void Balloon(string title, string message) {
      const int Add = 0, Delete = 2, IconAndMessage = 0x12, InformationIcon = 32516;
      bool? shown = null;
      // The icon must outlive this request, or its balloon goes with it.
      Workers.Start(() => {
        var data = new IconData {
          Size = Marshal.SizeOf(typeof(IconData)), Window = User.CreateMessageWindow(), Flags = IconAndMessage, Tip = "",
          Icon = LoadIcon(IntPtr.Zero, new IntPtr(InformationIcon)), Title = title.Cut(63), Message = message == ""
            ? " " : message.Cut(255),
        };
        shown = Shell_NotifyIcon(Add, ref data);
        Thread.Sleep(BalloonMs);
        Shell_NotifyIcon(Delete, ref data);
        User.DestroyWindow(data.Window);
      });
      if (!Call.Until(5000, () => shown.HasValue) || shown == false) {
        throw Fault.Failed("This desktop has no notification area to show the message in.");
      }
    }
  }
}

using System;
using System.Runtime.InteropServices;

namespace Farhand {
  /// kernel32.dll and ntdll.dll.
  static class Kernel {
    const string Dll = "kernel32.dll";
    public const int QueryLimited = 0x1000;

    [DllImport(Dll, SetLastError = true)] public static extern IntPtr OpenProcess(int access, bool inherit, int processId);
    [DllImport(Dll)] public static extern bool CloseHandle(IntPtr handle);
    [DllImport(Dll)] public static extern bool SetHandleInformation(IntPtr handle, int mask, int flags);
    [DllImport(Dll)] public static extern int GetCurrentThreadId();
    [DllImport(Dll)] public static extern int GetCurrentProcessId();
    [DllImport(Dll)] public static extern bool ProcessIdToSessionId(int processId, out int sessionId);
    [DllImport(Dll, CharSet = CharSet.Unicode)] public static extern bool DeleteFile(string path);
    [DllImport(Dll)]
    public static extern bool GetProcessTimes(IntPtr process, out long created, out long exited, out long kernel,
      out long user);
    [DllImport(Dll)] public static extern bool GetExitCodeProcess(IntPtr process, out int code);
    [DllImport(Dll)] public static extern bool IsWow64Process(IntPtr process, out bool wow64);
    [DllImport(Dll, CharSet = CharSet.Unicode)]
    public static extern bool QueryFullProcessImageName(IntPtr process, int flags, [Out] char[] path, ref int size);
    [DllImport("ntdll.dll")]
    public static extern int NtQueryInformationProcess(IntPtr process, int kind, [Out] IntPtr[] info, int size,
      IntPtr written);

    [DllImport(Dll)]
    public static extern IntPtr VirtualAllocEx(IntPtr process, IntPtr address, IntPtr size, int kind, int protection);
    [DllImport(Dll)] public static extern bool VirtualFreeEx(IntPtr process, IntPtr address, IntPtr size, int kind);
    [DllImport(Dll)]
    public static extern bool ReadProcessMemory(IntPtr process, IntPtr address, [Out] byte[] buffer, IntPtr size,
      IntPtr read);
    [DllImport(Dll)]
    public static extern bool WriteProcessMemory(IntPtr process, IntPtr address, byte[] buffer, IntPtr size,
      IntPtr written);

    [DllImport(Dll, CharSet = CharSet.Unicode)] public static extern IntPtr CreateJobObject(IntPtr security, string name);
    [DllImport(Dll, SetLastError = true)] public static extern bool AssignProcessToJobObject(IntPtr job, IntPtr process);
    [DllImport(Dll)] public static extern bool SetInformationJobObject(IntPtr job, int kind, int[] info, int size);
    [DllImport(Dll)] public static extern bool TerminateJobObject(IntPtr job, int exitCode);

    [DllImport(Dll)] public static extern IntPtr GlobalAlloc(int flags, IntPtr size);
    [DllImport(Dll)] public static extern IntPtr GlobalFree(IntPtr memory);
    [DllImport(Dll)] public static extern IntPtr GlobalLock(IntPtr memory);
    [DllImport(Dll)] public static extern bool GlobalUnlock(IntPtr memory);
    [DllImport(Dll)] public static extern IntPtr GlobalSize(IntPtr memory);
    [DllImport(Dll, SetLastError = true)] public static extern bool Beep(int frequency, int ms);
  }
}

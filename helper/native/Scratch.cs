using System;
using System.Collections.Generic;
using System.IO;
using System.Text;

namespace Farhand {
  /// A page of memory inside another process. The common controls read and fill structures only in their own.
  sealed class Scratch : IDisposable {
    public const int TextCapacity = 1001;
    const int Size = 4096, TextOffset = 256, Access = 0x0008 | 0x0010 | 0x0020 | Kernel.QueryLimited;
    [ThreadStatic] static Dictionary<int, Scratch> open;
    readonly IntPtr process, address;
    readonly bool wide;
    int unanswered;
    /// What the app left in the page at the last message, fetched in one read.
    byte[] answer;

    /// A pointer-sized field of a structure.
    public struct Pointer { public long Value; }

    Scratch(Window window) {
      process = Kernel.OpenProcess(Access, false, window.ProcessId);
      if (process != IntPtr.Zero) address = Kernel.VirtualAllocEx(process, IntPtr.Zero, new IntPtr(Size), 0x3000, 4);
      bool wow64;
      wide = Environment.Is64BitOperatingSystem && !(Kernel.IsWow64Process(process, out wow64) && wow64);
    }

    /// The page lasts until the request ends.
    public static Scratch In(Window window) {
      open = open ?? new Dictionary<int, Scratch>();
      if (!open.ContainsKey(window.ProcessId)) open[window.ProcessId] = new Scratch(window);
      return open[window.ProcessId];
    }

    public static void FreeAll() {
      if (open == null) return;
      foreach (var scratch in open.Values) scratch.Dispose();
      open = null;
    }

    public bool Usable { get { return address != IntPtr.Zero; } }
    public int PointerSize { get { return wide ? 8 : 4; } }
    public Pointer TextBuffer { get { return new Pointer { Value = address.ToInt64() + TextOffset }; } }

    /// Lays `fields` out as the target's compiler would, and sends the message with their address.
    public long Send(Window control, int message, long w, params object[] fields) {
      Write(fields);
      unanswered++;
      long result = control.Send(message, w, address.ToInt64());
      unanswered--;
      return result;
    }

    /// Sends a message whose parameter is the text buffer itself.
    public string SendForText(Window control, int message, long w) {
      Write();
      unanswered++;
      control.Send(message, w, TextBuffer.Value);
      unanswered--;
      return Text();
    }

    public string Text() { return Encoding.Unicode.GetString(Answer, TextOffset, TextCapacity * 2).UpToNull(); }
    public int Int(int offset) { return BitConverter.ToInt32(Answer, offset); }

    /// Anywhere in the process. What cannot be read is zeros.
    public byte[] BytesAt(long at, int size) {
      var bytes = new byte[size];
      // A read fails whole if it runs into a page that is not there.
      if (Kernel.ReadProcessMemory(process, Messages.Pointer(at), bytes, new IntPtr(size), IntPtr.Zero)) return bytes;
      int inPage = (int)Math.Min(size, Size - at % Size);
      Kernel.ReadProcessMemory(process, Messages.Pointer(at), bytes, new IntPtr(inPage), IntPtr.Zero);
      return bytes;
    }

    public long PointerAt(long at) {
      return wide ? BitConverter.ToInt64(BytesAt(at, 8), 0) : BitConverter.ToUInt32(BytesAt(at, 4), 0);
    }

    public Box Rect() {
      var numbers = new int[4];
      Buffer.BlockCopy(Answer, 0, numbers, 0, 16);
      return Box.FromEdges(numbers);
    }

    public void Dispose() {
      // An app that has not answered may still write here, and would crash if the page were gone.
      if (Usable && unanswered == 0) Kernel.VirtualFreeEx(process, address, IntPtr.Zero, 0x8000);
      if (process != IntPtr.Zero) Kernel.CloseHandle(process);
    }

    void Write(params object[] fields) {
      if (!Usable) {
        throw Fault.Unsupported("Windows does not let the helper read this app's controls. Work from a screenshot.");
      }
      answer = null;
      // The zeros after the fields also empty the text buffer.
      var bytes = new byte[TextOffset + 2];
      var writer = new BinaryWriter(new MemoryStream(bytes));
      foreach (object field in fields) {
        if (field is int) writer.Write((int)field);
        else if (!wide) writer.Write(unchecked((int)((Pointer)field).Value));
        else {
          writer.BaseStream.Position += writer.BaseStream.Position % 8;
          writer.Write(((Pointer)field).Value);
        }
      }
      Kernel.WriteProcessMemory(process, address, bytes, new IntPtr(bytes.Length), IntPtr.Zero);
    }

    byte[] Answer { get { return answer ?? (answer = BytesAt(address.ToInt64(), TextOffset + TextCapacity * 2)); } }
  }
}

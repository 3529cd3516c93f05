using System;
using System.Globalization;
using System.IO;
using System.Linq;

namespace Farhand {
  /// The file operations, with the user's own rights and drive letters.
  static class Files {
    static readonly string[] DeviceNames = new[] { "CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$" }
      .Concat(Enumerable.Range(1, 9).SelectMany(n => new[] { "COM" + n, "LPT" + n })).ToArray();

    public static string Profile { get { return Environment.GetFolderPath(Environment.SpecialFolder.UserProfile); } }

    public static Map Read(Map args) {
      string path = Existing(args);
      if (Directory.Exists(path)) throw Fault.Unsupported(path + " is a folder. List it instead.");
      using (var stream = OpenShared(path)) {
        long size = stream.Length, max = args.Long("maxBytes");
        if (size > max) {
          throw new Fault("FileTooLarge", path).With("path", path).With("sizeBytes", size).With("maxBytes", max);
        }
        Call.Current.ReplyBytes = new BinaryReader(stream).ReadBytes((int)size);
      }
      return new Map { { "path", path } };
    }

    public static Map Write(Map args) {
      string path = Resolve(args.Text("path")), folder = Path.GetDirectoryName(path);
      if (Directory.Exists(path) || Path.GetFileName(path) == "") {
        throw Fault.Unsupported(path + " is a folder. Add a file name.");
      }
      if (!args.Flag("createDirectories") && !Directory.Exists(folder)) {
        throw Fault.NotFound("file", "the folder " + folder);
      }
      if (File.Exists(path) && new FileInfo(path).IsReadOnly) {
        throw Fault.Unsupported(path + " is read-only, and was left as it is.");
      }
      Call.Commit();
      Directory.CreateDirectory(folder);
      Replace(path, Call.Current.Bytes);
      return new Map { { "path", path }, { "bytesWritten", Call.Current.Bytes.Length } };
    }

    public static Map Delete(Map args) {
      string path = Existing(args);
      Call.Commit();
      if (Directory.Exists(path)) Directory.Delete(path);
      else File.Delete(path);
      return new Map();
    }

    public static Map List(Map args) {
      string path = Existing(args);
      if (!Directory.Exists(path)) throw Fault.Unsupported(path + " is a file, not a folder.");
      int max = args.Int("maxEntries");
      var found = new DirectoryInfo(path).EnumerateFileSystemInfos().Take(max + 1).ToList();
      var entries = found.Take(max).OrderBy(entry => entry is FileInfo)
        .ThenBy(entry => entry.Name, StringComparer.OrdinalIgnoreCase).Select(entry => new Map {
        { "name", entry.Name }, { "kind", entry is FileInfo ? "file" : "directory" }, { "sizeBytes", entry is FileInfo
          ? ((FileInfo)entry).Length : 0 },
        { "modifiedAt", entry.LastWriteTimeUtc.ToString("s", CultureInfo.InvariantCulture) + "Z" },
      });
      return new Map { { "path", path }, { "entries", entries.ToList() }, { "truncated", found.Count > max } };
    }

    /// Leaves either the old content or the new, and keeps the old file's permissions.
    public static void Replace(string path, byte[] content, bool toDisk = true) {
      string draft = Path.Combine(Path.GetDirectoryName(path), "~" + Secret.Random(4) + ".tmp"), backup = draft + "0";
      try {
        using (var stream = new FileStream(draft, FileMode.CreateNew)) {
          stream.Write(content, 0, content.Length);
          stream.Flush(toDisk);
        }
        Action swap = () => {
          if (File.Exists(path)) File.Replace(draft, path, backup, true);
          else File.Move(draft, path);
        };
        // Antivirus holds a new file for a moment.
        for (int attempt = 0; attempt < 10; attempt++) {
          if (Attempt(swap)) return;
          System.Threading.Thread.Sleep(30);
        }
        swap();
      } finally {
        Attempt(() => File.Delete(draft));
        // A replacement that fails halfway leaves the old file under the backup's name.
        if (File.Exists(backup) && !File.Exists(path)) File.Move(backup, path);
        Attempt(() => File.Delete(backup));
      }
    }

    /// Opens a file that another program may be writing.
    public static FileStream OpenShared(string path) {
      return new FileStream(path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite | FileShare.Delete);
    }

    /// False when the file system refused.
    public static bool Attempt(Action action) {
      try {
        action();
        return true;
      } catch (IOException) {
        return false;
      } catch (UnauthorizedAccessException) {
        return false;
      }
    }

    static string Existing(Map args) {
      string path = Resolve(args.Text("path"));
      if (!File.Exists(path) && !Directory.Exists(path)) throw Fault.NotFound("file", path);
      return path;
    }

    /// Reads ~, %TEMP% and $env:TEMP as a shell would. A variable that is not set must not become a folder's name.
    static string Expand(string part, int index) {
      if (index == 0 && (part == "~" || part.Is("$HOME"))) return Profile;
      string expanded = Environment.ExpandEnvironmentVariables(part.Begins("$env:") ? "%" + part.Substring(5) + "%" : part);
      if (expanded.Length > 2 && expanded[0] == '%' && expanded.IndexOf('%', 1) == expanded.Length - 1) {
        throw Fault.Unsupported("The variable " + part.Quoted() + " is not set there. Give the full path.");
      }
      return expanded;
    }

    /// Refuses names that Windows would quietly turn into a device, a hidden stream or another name.
    static string Resolve(string given) {
      string path = string.Join("\\", given.Split('/', '\\').Select(Expand));
      // SFTP's form, "/C:/Users".
      if (path.Length > 2 && path[0] == '\\' && path[2] == ':') path = path.Substring(1);
      bool hasDrive = path.Length > 1 && path[1] == ':';
      string rest = hasDrive ? path.Substring(2) : path;
      bool unsafeName = rest.Split('\\').Where(part => part != "" && part != "." && part != "..").Any(part =>
        part.IndexOfAny(Path.GetInvalidFileNameChars()) >= 0 || part != part.TrimEnd('.', ' ')
          || DeviceNames.Any(part.Split('.')[0].TrimEnd().Is));
      if (unsafeName || path.Begins("\\\\.\\") || hasDrive && !rest.Begins("\\")) {
        throw Fault.Unsupported(given.Quoted()
          + " is not a plain Windows path. Give one like C:\\folder\\name.txt, with no device name, wildcard, colon, or trailing dot or space.");
      }
      return Path.GetFullPath(Path.Combine(Profile, path));
    }
  }
}

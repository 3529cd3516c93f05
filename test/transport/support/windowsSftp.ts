import ssh2 from "ssh2"

const { OPEN_MODE, STATUS_CODE } = ssh2.utils.sftp

/**
 * An in-memory disk under the rules of Windows' SFTP server: an open file cannot be renamed or removed, one open for
 * writing cannot be read, a rename never replaces, and each of these is a bare failure.
 */
export const windowsDisk = (onRenamed) => {
  const files = new Map()
  const folders = new Set(["."])
  const handles = new Map()
  const parentOf = (path) => (path.includes("/") ? path.replace(/\/[^/]*$/, "") : ".")
  const openAs = (path) => [...handles.values()].filter((handle) => handle.path === path)
  let lastHandle = 0
  const disk = { files, folders, writes: [], heldByAntivirus: (_path) => false }

  disk.serve = (sftp) => {
    const open = (id, entry) => {
      handles.set(`${++lastHandle}`, entry)
      sftp.handle(id, Buffer.from(`${lastHandle}`))
    }
    const on = (name, handle) =>
      sftp.on(name, (id, subject, ...rest) => {
        const status = handle(id, Buffer.isBuffer(subject) ? handles.get(`${subject}`) : subject, ...rest, subject)
        if (typeof status === "string") sftp.status(id, STATUS_CODE[status])
      })
    const locked = (path) => openAs(path).length > 0 || disk.heldByAntivirus(path)

    on("OPEN", (id, path, flags) => {
      const writing = (flags & OPEN_MODE.WRITE) !== 0
      const creating = (flags & OPEN_MODE.CREAT) !== 0
      if (creating ? !folders.has(parentOf(path)) : !files.has(path)) return "NO_SUCH_FILE"
      if (openAs(path).some((handle) => handle.writing) || (!writing && disk.heldByAntivirus(path))) return "FAILURE"
      if (creating) files.set(path, Buffer.alloc(0))
      return open(id, { path, writing, pieces: [] })
    })
    on("WRITE", (_id, handle, offset, data) => (handle.pieces.push([offset, Buffer.from(data)]), "OK"))
    on("READ", (id, { path }, offset, length) =>
      offset >= files.get(path).length ? "EOF" : void sftp.data(id, files.get(path).subarray(offset, offset + length)),
    )
    on("FSTAT", (id, { path }) => void sftp.attrs(id, { size: files.get(path).length }))
    on("CLOSE", (_id, { path, writing, pieces }, key) => {
      handles.delete(`${key}`)
      if (!writing) return "OK"
      files.set(path, Buffer.concat(pieces.toSorted(([a], [b]) => a - b).map(([, data]) => data)))
      disk.writes.push(path)
      return "OK"
    })
    on("REMOVE", (_id, path) =>
      !files.has(path) ? "NO_SUCH_FILE" : locked(path) ? "FAILURE" : (files.delete(path), "OK"),
    )
    on("RENAME", (_id, from, to) => {
      if (files.has(to) || locked(from)) return "FAILURE"
      files.set(to, files.get(from)).delete(from)
      onRenamed(to)
      return "OK"
    })
    on("REALPATH", (id) => void sftp.name(id, [{ filename: "/C:/Users/ann", longname: "", attrs: {} }]))
    on("MKDIR", (_id, path) => (folders.has(path) ? "FAILURE" : (folders.add(path), "OK")))
    on("OPENDIR", (id, path) =>
      folders.has(path)
        ? open(id, { names: [...files.keys()].filter((file) => parentOf(file) === path) })
        : "NO_SUCH_FILE",
    )
    on("READDIR", (id, { names }) =>
      names.length === 0
        ? "EOF"
        : void sftp.name(
            id,
            names.splice(0).map((path) => ({ filename: path.split("/").at(-1), longname: "", attrs: {} })),
          ),
    )
  }
  return disk
}

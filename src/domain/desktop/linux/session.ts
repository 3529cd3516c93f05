/** Finds a user's graphical session from the environments of the programs that run in it. */

/** The only variables that are read. An app that Farhand starts gets these. */
export const SESSION_VARIABLES =
  "DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS|PATH|LANG|LANGUAGE|LC_[A-Z]+|XDG_[A-Z_]+|DESKTOP_SESSION|" +
  "XMODIFIERS|(GTK|QT)_IM_MODULE|GDK_(BACKEND|SCALE)|QT_QPA_PLATFORM(THEME)?|GSK_RENDERER"

export type Environment = Readonly<Record<string, string>>

export const isWayland = (env: Environment): boolean =>
  env.XDG_SESSION_TYPE === "wayland" || (env.WAYLAND_DISPLAY !== undefined && env.XDG_SESSION_TYPE !== "x11")

/** Undefined for a display on another machine, as `ssh -X` makes. */
export const displayNumberOf = (env: Environment): string | undefined => /^(?:unix)?:(\d+)/.exec(env.DISPLAY ?? "")?.[1]

/**
 * `lines` are `/proc/PID/environ:NAME=value`. A terminal multiplexer can outlive its session, so the display with the
 * most programs wins.
 */
export const chooseSession = (lines: ReadonlyArray<string>): Environment | undefined => {
  const processes = new Map<string, Record<string, string>>()
  for (const line of lines) {
    const [, pid, name, value] = /^\/proc\/(\d+)\/environ:(\w+)=(.*)$/.exec(line) ?? []
    if (pid) processes.set(pid, Object.assign(processes.get(pid) ?? {}, { [name!]: value! }))
  }
  const graphical = [...processes.values()].filter((env) => env.WAYLAND_DISPLAY || displayNumberOf(env))
  const sessions = Map.groupBy(graphical, (env) => env.WAYLAND_DISPLAY ?? displayNumberOf(env))
  const largest = [...sessions.values()].toSorted((a, b) => b.length - a.length)[0]
  if (largest === undefined) return undefined
  // A sandboxed app has its own paths, so each variable takes its commonest value.
  const variables = Map.groupBy(largest.flatMap(Object.entries), ([name]) => name)
  const commonest = (pairs: Array<[string, string]>) =>
    [...Map.groupBy(pairs, ([, value]) => value).values()].toSorted((a, b) => b.length - a.length)[0]!
  const isUsual = (pairs: Array<[string, string]>) =>
    pairs.length * 2 >= largest.length || /^(DISPLAY|XAUTHORITY|DBUS)/.test(pairs[0]![0])
  return Object.fromEntries(
    [...variables.values()]
      .map(commonest)
      .filter(isUsual)
      .map((pairs) => pairs[0]!),
  )
}

/** The cookies in an Xauthority file that may be this display's, the last written first. */
export const cookiesIn = (file: Uint8Array, display: string): Array<Uint8Array> => {
  const data = Buffer.from(file)
  const cookies: Array<Uint8Array> = []
  for (let at = 0; at + 4 <= data.length;) {
    at += 2
    const [, number, kind, cookie] = Array.from({ length: 4 }, () => {
      const length = at + 2 <= data.length ? data.readUInt16BE(at) : 0
      return data.subarray(at + 2, (at += 2 + length))
    })
    if (`${kind}` === "MIT-MAGIC-COOKIE-1" && ["", display].includes(`${number}`)) cookies.unshift(cookie!)
  }
  return cookies
}

/** The commands that put the agent's one file on a machine and start it there, under any login shell. */
import { lineOf, MARK } from "./messages.ts"

export const OLDEST_NODE = 20
const KEPT_DAYS = 30

/** Written so that any Node can read it, and say that it is too old. */
const prelude = (sha256: string) => `var fs = require("fs"), path = require("path"), env = process.env
function leave(said) { fs.writeSync(1, "${MARK}" + JSON.stringify(said) + "\\n"); process.exit(1) }
process.on("uncaughtException", function (error) { leave({ type: "failed", problem: String(error) }) })
if (parseInt(process.versions.node) < ${OLDEST_NODE}) leave({ type: "oldNode", version: process.version })
var home = env.FARHAND_HOME || path.join(env.DSH_HOME || path.join(require("os").homedir(), ".dsh"), "farhand")
var folder = path.resolve(home, "ssh"), file = path.join(folder, "agent-${sha256.slice(0, 16)}.cjs")
function isAgent(bytes) { return require("crypto").createHash("sha256").update(bytes).digest("hex") === "${sha256}" }
function read(name) { try { return fs.readFileSync(name) } catch (error) { return undefined } }
function save(name, bytes) {
  var draft = name + "." + process.pid
  fs.writeFileSync(draft, bytes, { mode: 384 })
  fs.renameSync(draft, name)
}
`

/** Reads the agent, gzipped and in Base64, up to the end of its input. */
export const installScript = (sha256: string) => `${prelude(sha256)}var text = ""
process.stdin.on("data", function (chunk) { text += chunk }).on("end", function () {
  var bytes = require("zlib").gunzipSync(Buffer.from(text, "base64"))
  if (!isAgent(bytes)) throw "the agent's file was changed on its way"
  fs.mkdirSync(folder, { recursive: true, mode: 448 })
  fs.readdirSync(folder).forEach(function (name) {
    var old = /^agent-[0-9a-f]{16}[.]cjs/.test(name) && fs.statSync(path.join(folder, name), { throwIfNoEntry: false })
    if (old && old.mtimeMs < Date.now() - ${KEPT_DAYS} * 864e5) fs.rmSync(path.join(folder, name), { force: true })
  })
  save(file, bytes)
})`

/** Compiling is half of the agent's start, so what V8 has compiled by the end of the first run is kept. */
export const startScript = (sha256: string) => `${prelude(sha256)}var source = read(file)
if (!source || !isAgent(source)) leave({ type: "noAgent" })
var compiled = file + "." + process.version + process.arch, cachedData = read(compiled)
var script = new (require("vm").Script)("(function (require, exports, __filename, __dirname) {" + source + "\\n})", {
  filename: file,
  cachedData: cachedData,
})
if (!cachedData || script.cachedDataRejected) process.on("exit", function () {
  try { save(compiled, script.createCachedData()) } catch (error) {}
})
script.runInThisContext()(require, {}, file, folder)`

export interface RemoteCommand {
  readonly command: string
  /** Written to the session before anything else. */
  readonly input: string
}

/** It reads the same to sh, cmd.exe and PowerShell. */
const nodeRunning = (script: string) =>
  `node -e "eval(''+Buffer.from(process.argv[1],'base64'))" ${Buffer.from(script).toString("base64")}`

/** The shell gets neither our input nor our output. What its profile prints comes before the mark. */
const exportsOf = (flags: string) =>
  `$("\${SHELL:-/bin/sh}" ${flags} -c 'echo; echo FARHAND_LOGIN; exec /bin/sh -c "export -p"' </dev/null 2>/dev/null | sed '1,/^FARHAND_LOGIN$/d')`

/**
 * sshd's own shell reads no profile, and nvm sets itself up only in an interactive one. Such a shell gives nothing if its
 * profile hands over to tmux or to another shell, and a plain login shell is then asked.
 */
const LOGIN_VARIABLES = `found=${exportsOf("-l -i")}; [ -n "$found" ] || found=${exportsOf("-l")}; command eval "$found" 2>/dev/null`

/** The script goes as a line of input, so that no shell's quoting matters. Windows fails on `exec`, and says no "shell". */
export const onPosix = (script: string): RemoteCommand => ({
  command: `exec /bin/sh -c 'read -r line; eval "$line"'`,
  input: `echo '${lineOf({ type: "shell" }).trim()}'; ${LOGIN_VARIABLES}; exec ${nodeRunning(script)}\n`,
})

export const onWindows = (script: string): RemoteCommand => ({ command: nodeRunning(script), input: "" })

import { posix, win32 } from "node:path"
import { withoutSecrets } from "./command.ts"

export interface Service {
  /** Letters, digits and dashes. */
  readonly name: string
  /** The agent's state folder. */
  readonly state: string
  readonly home: string
  readonly env: Readonly<Record<string, string | undefined>>
  /** The user's id: a number, or on Windows a SID. */
  readonly user: string
  readonly argv: readonly [string, ...Array<string>]
}

export interface Step {
  readonly argv: readonly [string, ...Array<string>]
  /** It stops what may not be running. */
  readonly mayFail?: boolean
  /** The likely cause when it fails, and the way out. */
  readonly ifFails?: string
}

/** How one system is told to keep an agent running as the current user, with no administrator. */
export interface ServicePlan {
  readonly file: string
  readonly text: string
  readonly encoding: "utf8" | "utf16le"
  readonly start: ReadonlyArray<Step>
  readonly stop: ReadonlyArray<Step>
  readonly remove: ReadonlyArray<Step>
  readonly advice: string
  /** Where to look when the service does not come online. */
  readonly diagnosis: string
}

const xml = (text: string) => text.replace(/[&<>"\r\n]/g, (character) => `&#${character.charCodeAt(0)};`)

/** These describe one terminal or login, and would mislead a service that outlives it. */
const OF_THE_SESSION =
  /^(_|(OLD)?PWD|SHLVL|TERM.*|COLORTERM|COLUMNS|LINES|TMUX.*|STY|SSH_(CLIENT|CONNECTION|TTY)|XDG_(SESSION_.*|SEAT|VTNR)|DBUS_.*|TMPDIR|TE?MP|SESSIONNAME|WT_.*|VSCODE_.*|XPC_.*|INIT_CWD|=.*)$/i
const SET_BY_NPM = /^npm_/

/** A service starts with almost no variables, so it keeps those that commands would get in this terminal. */
export const keptForService = (env: Service["env"], passEnv: ReadonlyArray<string>): Record<string, string> =>
  Object.fromEntries(
    Object.entries(withoutSecrets(env, passEnv)).flatMap(([name, value]) =>
      value === undefined || OF_THE_SESSION.test(name) || SET_BY_NPM.test(name) ? [] : [[name, value]],
    ),
  )

/** Homebrew removes a version's folder at the next upgrade, and keeps a link to the current one. */
export const lastingPath = (program: string) => program.replace(/\/Cellar\/([^/]+)\/[^/]+\//, "/opt/$1/")

/** These must be set before Node starts. The rest are in the settings, which only the user can read. */
const keptVariables = ({ env }: Service) =>
  ["PATH", "LANG", "NODE_EXTRA_CA_CERTS"].flatMap((name) => (env[name] ? [[name, env[name]] as const] : []))

const NO_USER_MANAGER =
  "This login probably has no systemd user manager, as after su or sudo, in a container, or in WSL without systemd. Log in as this user directly, or run `loginctl enable-linger` and set XDG_RUNTIME_DIR=/run/user/$(id -u). Then install again."

const systemd = (service: Service): ServicePlan => {
  const unit = `${service.name}.service`
  const quoted = (word: string) => JSON.stringify(word).replaceAll("%", "%%")
  const [program, ...args] = service.argv
  const systemctl = (...args: Array<string>) => ["systemctl", "--user", ...args] as const
  return {
    file: posix.join(service.env.XDG_CONFIG_HOME || posix.join(service.home, ".config"), "systemd", "user", unit),
    encoding: "utf8",
    text: [
      "[Unit]",
      "Description=Farhand fleet agent",
      "",
      "[Service]",
      `ExecStart=${[program, ...args.map((word) => word.replaceAll("$", () => "$$"))].map(quoted).join(" ")}`,
      ...keptVariables(service).map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`),
      "Restart=always",
      "RestartSec=10",
      // The agent ends its jobs itself, and so reports them as lost and not as failed.
      "KillMode=mixed",
      "",
      "[Install]",
      "WantedBy=default.target",
      "",
    ].join("\n"),
    start: [
      { argv: systemctl("daemon-reload"), ifFails: NO_USER_MANAGER },
      { argv: systemctl("enable", "--now", unit) },
    ],
    stop: [{ argv: systemctl("stop", unit), mayFail: true }],
    remove: [{ argv: systemctl("disable", unit) }],
    advice: "To keep it running after you log out: loginctl enable-linger.",
    diagnosis: `See: journalctl --user -u ${unit}`,
  }
}

const launchd = (service: Service): ServicePlan => {
  const file = posix.join(service.home, "Library", "LaunchAgents", `${service.name}.plist`)
  const errors = posix.join(service.state, "launchd.log")
  return {
    file,
    encoding: "utf8",
    text: `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key><string>${service.name}</string>
  <key>ProgramArguments</key><array>${service.argv.map((word) => `<string>${xml(word)}</string>`).join("")}</array>
  <key>EnvironmentVariables</key><dict>${keptVariables(service)
    .map(([name, value]) => `<key>${name}</key><string>${xml(value)}</string>`)
    .join("")}</dict>
  <key>StandardErrorPath</key><string>${xml(errors)}</string>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><true/>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
`,
    start: [{ argv: ["launchctl", "bootstrap", `gui/${service.user}`, file] }],
    stop: [{ argv: ["launchctl", "bootout", `gui/${service.user}/${service.name}`], mayFail: true }],
    remove: [],
    advice: "It runs while you are logged in.",
    diagnosis:
      `See ${errors}. In System Settings, Privacy & Security, Node may need Local Network, ` +
      "and Files & Folders for a project in Documents or Desktop.",
  }
}

/**
 * Task Scheduler restarts only a task that failed to launch, so a trigger each minute stands in; a running task ignores it.
 * Ending the task ends only its own process, the console host, so the agent has to follow by itself.
 */
const logonTask = ({ name, state, user, env, argv }: Service): ServicePlan => {
  const file = win32.join(state, "task.xml")
  const system = (program: string) => win32.join(env.SystemRoot ?? "C:\\Windows", "System32", program)
  const schtasks = (verb: string, ...args: Array<string>) =>
    [system("schtasks.exe"), verb, "/TN", name, ...args] as const
  return {
    file,
    encoding: "utf16le",
    text: `\uFEFF<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>Keeps the Farhand fleet agent running. Remove it with: farhand agent uninstall</Description></RegistrationInfo>
  <Triggers>
    <LogonTrigger><UserId>${xml(user)}</UserId></LogonTrigger>
    <TimeTrigger><Repetition><Interval>PT1M</Interval></Repetition><StartBoundary>2020-01-01T00:00:00</StartBoundary></TimeTrigger>
  </Triggers>
  <Principals>
    <Principal id="User"><UserId>${xml(
      user,
    )}</UserId><LogonType>InteractiveToken</LogonType><RunLevel>LeastPrivilege</RunLevel></Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>4</Priority>
  </Settings>
  <Actions Context="User">
    <Exec><Command>${xml(system("conhost.exe"))}</Command><Arguments>--headless ${xml(
      argv.map((word) => `"${word}"`).join(" "),
    )} --exit-with-parent</Arguments></Exec>
  </Actions>
</Task>
`,
    start: [{ argv: schtasks("/Create", "/XML", file, "/F") }, { argv: schtasks("/Run") }],
    stop: [{ argv: schtasks("/End"), mayFail: true }],
    remove: [{ argv: schtasks("/Delete", "/F") }],
    advice: "It runs while you are logged on.",
    diagnosis: `See the task ${name} in Task Scheduler.`,
  }
}

export const servicePlan = (platform: string, service: Service): ServicePlan =>
  (platform === "win32" ? logonTask : platform === "darwin" ? launchd : systemd)(service)

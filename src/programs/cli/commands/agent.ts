import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import { optionalFlag, switchFlag } from "../flags.ts"
import { repeatedFlag as many, textFlag as text } from "../fleet/flags.ts"
import { lazily } from "../lazily.ts"

const whole = (name: string, description: string) => optionalFlag(Flag.Int(name), description)

const where = {
  state: text("state", "DIR", "Folder for identity, spool and synced files (default: agent in Farhand's state folder)"),
  config: text("config", "FILE", "YAML or JSON file with these settings; flags add to its lists and replace the rest"),
}

const settings = {
  rabbit: text("rabbit", "URL", "The relay (default: W2M_RABBIT_URL, else the one this machine paired with)"),
  pair: text("pair", "CODE", "A pairing code, needed the first time (default: W2M_PAIRING_CODE)"),
  join: text("join", "WORD", "What `farhand relay --tls auto` printed, in place of --rabbit and --pair"),
  project: text("project", "DIR", "The git checkout in which commands run (default: the current folder)"),
  name: text("name", "NAME", "This machine's name in reports"),
  allow: many("allow", "COMMAND", "Let commands that start with these words run"),
  allowedCommands: text("allowed-commands", "JSON", "The same as a JSON array"),
  labels: many("label", "LABEL", "A word by which runs can pick this machine"),
  slots: whole("slots", "How many slices or batches of one run go at once (default: 1)"),
  acceptSync: switchFlag("accept-sync", "Let a dispatcher send its working tree, and so any code, to run here"),
  acceptEnv: many("accept-env", "NAME", "Let a run set this variable (with --accept-sync, it may set any)"),
  encoding: text("encoding", "LABEL", "How commands' output is decoded, such as gbk (default: utf-8)"),
  passEnv: many("pass-env", "NAME", "Give commands this variable although it looks like a secret"),
  insecure: switchFlag("insecure", "Allow plain HTTP to a relay beyond loopback"),
  heartbeatMs: whole("heartbeat-ms", "The longest time between heartbeats (default: 10000)"),
  logFile: text("log-file", "FILE", "Append messages to this file too"),
  desktop: switchFlag("desktop", "Offer this Windows or Linux desktop to the desktop and Vimina tools"),
  desktopSystem: switchFlag("desktop-system", "With --desktop, also offer the shell, file and process tools"),
  ...where,
}

const flags = {
  ...settings,
  once: switchFlag("once", "Answer one offer, then exit"),
  onceIdleMs: whole("once-idle-ms", "With --once, exit after this long without an offer"),
  exitWithParent: switchFlag("exit-with-parent", "Stop when the process that started the agent ends"),
}

export type AgentFlags = Partial<Command.Command.Config.Infer<typeof flags>>

const service = () => import("../../agent/service.ts")

/** `invocation` is how the examples call it. */
export const agentCommand = <const Name extends string>(name: Name, invocation: string) =>
  Command.make(
    name,
    flags,
    lazily(async () => (await import("../../agent/runAgent.ts")).runAgent),
  ).pipe(
    Command.withDescription(
      "Let this machine run a fleet's commands. Exit codes: 0 stopped, 1 cannot go on, 2 bad arguments",
    ),
    Command.withShortDescription("Join this machine to a fleet"),
    Command.withExamples([
      {
        command: `${invocation} --rabbit https://relay.example --pair PAIR-ABCD1234 --allow "npm test"`,
        description: "Pair, and run the tests of the checkout here",
      },
      {
        command: `${invocation} --accept-sync --slots 4 --allow "npm ci" --allow "npm test"`,
        description: "Once paired: run whatever files the dispatcher has",
      },
    ]),
    Command.withSubcommands([
      Command.make(
        "install",
        {
          ...settings,
          dryRun: switchFlag("dry-run", "Print the service's definition and commands, and change nothing"),
        },
        lazily(async () => (await service()).install),
      ).pipe(
        Command.withDescription(
          "Pair, and keep the agent running: a systemd user unit, a launchd agent or a Windows logon task",
        ),
        Command.withExamples([
          { command: `${invocation} install --rabbit https://relay.example --pair PAIR-ABCD1234 --allow "npm test"` },
        ]),
      ),
      Command.make(
        "uninstall",
        where,
        lazily(async () => (await service()).uninstall),
      ).pipe(Command.withDescription("Stop and remove the service. The machine stays paired")),
    ]),
  )

export const agent = agentCommand("agent", "farhand agent")

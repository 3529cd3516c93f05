import { generateKeyPairSync } from "node:crypto"
import { once } from "node:events"
import { connect, createServer } from "node:net"
import ssh2 from "ssh2"
import { onTestFinished } from "vitest"
import { freePort } from "../../../scripts/rig/freePort.ts"
import { decodeFrame } from "../../../src/domain/desktop/protocol/frames.ts"
import { describeKey } from "../../../src/domain/desktop/ssh/knownHosts.ts"
import { helperVersion } from "../../../src/layers/desktop/helperVersion.ts"
import { standInHelper } from "./standInHelper.ts"
import { windowsDisk } from "./windowsSftp.ts"

export const PASSWORD = "hunter2-secret"

export const newKey = (namedCurve = "prime256v1", passphrase = undefined) => {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve })
  const text = privateKey.export({
    type: "sec1",
    format: "pem",
    ...(passphrase && { cipher: "aes-128-cbc", passphrase }),
  })
  const blob = ssh2.utils.parseKey(text, passphrase).getPublicSSH()
  const { type, fingerprint } = describeKey(blob)
  return { text, blob, fingerprint, line: `${type} ${blob.toString("base64")}` }
}

/** An SSH server in this process that plays a Windows machine: its setup command starts a stand-in helper. */
export const standInMachine = async ({
  hostKeys = [newKey()],
  authorized = [],
  forwarding = true,
  sharesOpenFiles = true,
  operations = {},
  setupSays = undefined,
  questions = undefined,
} = {}) => {
  const folder = `.farhand/${helperVersion}`
  const sockets = new Set()
  const disk = windowsDisk(async (path) => {
    const { helper } = machine
    if (!path.endsWith(".req") || !helper?.alive) return
    const frame = decodeFrame(disk.files.get(path))
    disk.files.delete(path)
    const reply = await helper.answer(frame)
    if (!reply || !helper.alive) return
    const slot = path.replace(/req$/, "slot")
    if (!sharesOpenFiles || !disk.files.has(slot)) return void disk.files.set(path.replace(/req$/, "res"), reply)
    disk.files.set(slot, Buffer.from(reply).fill(0, 0, 4))
    setTimeout(() => disk.files.has(slot) && disk.files.set(slot, reply), 3)
  })

  let starting = Promise.resolve()
  const startHelper = async () => {
    if (!machine.helper?.alive) machine.helpers.push((machine.helper = await standInHelper(operations)))
    disk.folders.add(`${folder}/mailbox`)
    disk.files.set(`${folder}/ready.json`, Buffer.from(JSON.stringify(machine.helper.ready)))
    return `Welcome!\r\nFARHAND ${JSON.stringify({ outcome: "ready", detail: JSON.stringify(machine.helper.ready) })}\r\n`
  }

  /** Keyboard-interactive login alone, one question at a time. */
  const interview = (attempt, [prompt, ...later]) => {
    if (attempt.method !== "keyboard-interactive") return attempt.reject(["keyboard-interactive"])
    if (prompt === undefined) return attempt.accept()
    attempt.prompt([{ prompt, echo: false }], ([answer]) => {
      machine.answers.push(answer)
      return answer === PASSWORD ? interview(attempt, later) : attempt.reject(["keyboard-interactive"])
    })
  }

  const serve = (client) => {
    client.on("error", () => {})
    client.on("authentication", (attempt) => {
      machine.offered.push(attempt.method)
      if (questions) return interview(attempt, questions)
      const accepted =
        attempt.method === "password"
          ? attempt.password === PASSWORD
          : authorized.some((key) => attempt.key?.data.equals(key.blob))
      return accepted && attempt.username === "ann" ? attempt.accept() : attempt.reject()
    })
    client.on("session", (accept) => {
      const session = accept()
      session.on("sftp", (open) => (machine.sftpSessions++, disk.serve(open())))
      session.on("exec", async (open, _reject, { command }) => {
        const channel = open()
        machine.commands.push(command)
        // No task is kept here, so the batch file has nothing to run.
        if (command.endsWith("restart.cmd")) return void channel.resume().end()
        channel.resume().end(setupSays ?? (await (starting = starting.then(startHelper))))
      })
    })
    // With no listener, ssh2 answers "administratively prohibited", as sshd does.
    if (!forwarding) return
    client.on("tcpip", (accept, reject, { destPort }) => {
      machine.portsAsked.push(destPort)
      const target = connect({ port: destPort, host: "127.0.0.1", noDelay: true }, () => {
        const channel = accept()
        target
          .off("error", reject)
          .on("error", () => {})
          .on("close", () => channel.close())
        channel
          .on("error", () => {})
          .pipe(target)
          .pipe(channel)
      })
      sockets.add(target.on("error", reject))
    })
  }

  const sshd = new ssh2.Server({ hostKeys: hostKeys.map((key) => key.text) }, serve)
  const port = await freePort()
  const listener = createServer({ noDelay: true }, (socket) => {
    machine.connections++
    sockets.add(socket)
    sshd.injectSocket(socket)
  })
  await once(listener.listen(port, "127.0.0.1"), "listening")

  const machine = {
    port,
    disk,
    folder,
    ssh: { host: "127.0.0.1", port, user: "ann", password: PASSWORD, hostKey: hostKeys[0].fingerprint },
    helper: undefined,
    helpers: [],
    connections: 0,
    sftpSessions: 0,
    portsAsked: [],
    commands: [],
    /** The method of each login attempt. */
    offered: [],
    answers: [],
    ran: () => machine.helpers.flatMap((helper) => helper.ran),
    drop: () => sockets.forEach((socket) => socket.destroy()),
    stop: () => (listener.close(), machine.drop()),
  }
  onTestFinished(() => (machine.stop(), machine.helper?.kill()))
  return machine
}

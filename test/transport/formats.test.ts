import { describe, expect, it } from "vitest"
import { decodeFrame, encodeFrame, frameReader } from "../../src/domain/desktop/protocol/frames.ts"
import { matchesHostPatterns, matchesWildcard } from "../../src/domain/desktop/ssh/hostPatterns.ts"
import {
  decidingRecords,
  describeKey,
  judgeHostKey,
  knownHostsName,
  recordsFor,
} from "../../src/domain/desktop/ssh/knownHosts.ts"
import {
  powerShellString,
  readSetupOutput,
  mayRestart,
  restartCommand,
  setupCommand,
} from "../../src/domain/desktop/ssh/setupCommand.ts"
import { parseDestination, sshOptionsFor } from "../../src/domain/desktop/ssh/sshConfig.ts"
import { newKey } from "./support/standInMachine.ts"

const seeded = (seed) => {
  const below = (limit) => (seed = (seed * 48_271) % 2_147_483_647) % limit
  const text = (pieces, longest) => Array.from({ length: below(longest) }, () => pieces[below(pieces.length)]).join("")
  return { below, text }
}

describe("frames", () => {
  it("come out as they went in, however the stream is cut and whatever precedes the first", () => {
    const { below, text } = seeded(1)
    for (let round = 0; round < 300; round++) {
      const sent = Array.from({ length: 1 + below(5) }, () => ({
        message: { text: text(["FHD1", "😀", "\n", '"'], 20) },
        bytes: Buffer.from(text(["FHD1", "\0", "x"], 40)),
      }))
      const stream = Buffer.concat([
        Buffer.from(text(["\uFEFF", " ", "FHD"], 9)),
        ...sent.map(({ message, bytes }) => encodeFrame(message, bytes)),
      ])
      const read = frameReader()
      const received = []
      for (let at = 0; at < stream.length;)
        received.push(...read(stream.subarray(at, (at += 1 + below(round % 2 ? 4 : 200)))))
      expect(received).toEqual(sent)
    }
  })

  it("refuse damage without quoting it, and an oversized frame by its header", () => {
    const { below } = seeded(2)
    for (let round = 0; round < 300; round++) {
      const frame = encodeFrame({ text: "on the screen" })
      frame[below(14)] ^= 0x80
      expect(() => decodeFrame(frame)).toThrow(/^(?!.*screen)/)
    }
    expect(() => frameReader()(Buffer.from("FHD1\xff\xff\xff\x7f\0\0\0\0", "latin1"))).toThrow(/over 32 MiB/)
  })
})

describe("host patterns", () => {
  it("agree with a regular expression", () => {
    const { text } = seeded(3)
    for (let round = 0; round < 3_000; round++) {
      const [pattern, name] = [text([..."ab*?"], 6), text([..."ab"], 7)]
      const expected = new RegExp(`^${pattern.replaceAll("?", ".").replaceAll("*", ".*")}$`).test(name)
      expect(matchesWildcard(pattern, name), `${pattern} ${name}`).toBe(expected)
    }
  })

  it("let a negation win, and never match by a negation alone", () => {
    expect(["A.lan", "b.lan", "c"].map((host) => matchesHostPatterns(["*.lan", "!b.*"], host))).toEqual([
      true,
      false,
      false,
    ])
  })
})

describe("known_hosts", () => {
  const [ours, other] = [newKey(), newKey()]
  const judge = (name, ...files) =>
    judgeHostKey(describeKey(ours.blob), decidingRecords(files.map((text) => recordsFor(name, text, "file")))).status

  it.each([
    ["pc", `a,PC,10.0.0.5 ${ours.line} a comment`, "trusted"],
    ["pc", `\r\n  pc\t${ours.line}\r\n`, "trusted"],
    ["pc", `pc ${other.line}\npc ${ours.line}`, "trusted"],
    ["pc", `# pc ${ours.line}\n#pc,pc ${other.line}`, "unknown"],
    ["pc", `*,!pc ${ours.line}`, "unknown"],
    ["pc", `@cert-authority * ${ours.line}`, "unknown"],
    ["pc", `@revoked pc ${other.line}`, "unknown"],
    ["pc", `[pc]:2222 ${ours.line}`, "unknown"],
    [knownHostsName("PC", 2222), `[pc]:2222 ${ours.line}`, "trusted"],
    ["pc", `pc ${ours.line.slice(0, -9)}`, "changed"],
    ["pc", `pc ${ours.line}\n@revoked * ${ours.line}`, "revoked"],
  ])("case %#: %s", (name, text, status) => expect(judge(name, text)).toBe(status))

  it("does not let a later file vouch for a key that an earlier one has replaced", () => {
    expect(judge("pc", `pc ${other.line}`, `pc ${ours.line}`)).toBe("changed")
  })

  it("never throws on, or trusts by, a file that lacks the key", () => {
    const { text } = seeded(4)
    const pieces = ["pc", "*", " ", "\n", "|1|", "|", "@revoked", "!", ",", "AAAA", "\0", other.line]
    for (let round = 0; round < 2_000; round++) expect(["unknown", "changed"]).toContain(judge("pc", text(pieces, 12)))
  })
})

describe("ssh_config", () => {
  const optionsOf = (text, files = {}) =>
    Object.fromEntries(
      sshOptionsFor(text, {
        alias: "pc",
        user: undefined,
        localUser: "me",
        include: (name) => (name in files ? [files[name]] : []),
      }),
    )

  it.each([
    ["Host pc\n Port 1\nHost *\n Port 2\n User u", { port: ["1"], user: ["u"] }],
    ["host other pc\r\n\tPORT=1 \r\n\r\n# Port 3\r\n", { port: ["1"] }],
    ["Host * !pc\n Port 1", {}],
    ['IdentityFile "C:\\My keys\\a"\nHost pc\n IdentityFile b', { identityfile: ["C:\\My keys\\a", "b"] }],
    ["Host pc\n hostname %h.lan\nMatch host *.lan !user root\n Port 1", { hostname: ["%h.lan"], port: ["1"] }],
    ['Match exec "true"\n Port 1\nMatch all\n Port 2', { port: ["2"] }],
    ["ProxyJump a\nProxyCommand nc", { proxyjump: ["a"] }],
    ["Host pc\n User ann # at work\n Port 1\u00a0", { user: ["ann"], port: ["1"] }],
  ])("reads %j", (text, options) => expect(optionsOf(text)).toEqual(options))

  it("includes a file only where its block applies, and goes on in that block afterwards", () => {
    const files = { no: "Port 1", yes: "Port 2\nHost other\n User wrong" }
    expect(optionsOf("Host other\n Include no\nHost pc\n Include absent yes\n User ann", files)).toEqual({
      port: ["2"],
      user: ["ann"],
    })
  })

  it("never gives one host the settings of another", () => {
    const { text } = seeded(5)
    const lines = [
      "Host pc\n",
      "Host other\n User wrong\n",
      "Match host other\n User wrong\n",
      " Port 1\n",
      "\r\n",
      "# x\n",
      "Include a\n",
    ]
    for (let round = 0; round < 500; round++)
      expect(optionsOf(text(lines, 9), { a: text(lines.slice(0, -1), 5) }).user).toBeUndefined()
  })

  it.each([
    ["pc", { host: "pc" }],
    ["ssh://ann@corp.com@pc:2222", { user: "ann@corp.com", host: "pc", port: 2222 }],
    ["corp\\ann@[fe80::1]:23", { user: "corp\\ann", host: "fe80::1", port: 23 }],
    ["::1", { host: "::1" }],
  ])("splits the destination %s", (text, destination) => expect(parseDestination(text)).toEqual(destination))
})

describe("setup commands", () => {
  it("quote any text as one PowerShell string, in a command line that no shell reads differently", () => {
    const { text } = seeded(6)
    for (let round = 0; round < 500; round++) {
      const hostile = text([..."'‘’‚‛\"`$;&%\n 你"], 30)
      const [, inside] = /^'((?:[^'‘’‚‛]|(['‘’‚‛])\2)*)'$/.exec(powerShellString(hostile))
      expect(inside.replace(/(['‘’‚‛])\1/g, "$1")).toBe(hostile)
      expect(setupCommand(hostile, { action: "start", staleInstance: hostile, elevated: false })).toMatch(
        /^[\w .+/=-]{1,8000}$/,
      )
    }
  })

  it("restart only a helper that has left in good order, from a folder whose name needs no quotes", () => {
    const left = new Set(["setup.ps1", "Farhand-ann.task"])
    expect(restartCommand(".farhand/helper-0a")).toBe(".\\.farhand\\helper-0a\\restart.cmd")
    expect(mayRestart(left)).toBe(true)
    expect(mayRestart(new Set([...left, "ready.json"]))).toBe(false)
    expect(mayRestart(new Set(["setup.ps1"]))).toBe(false)
    for (const root of ["my tools", "Zoë", "a&b", "%TEMP%"]) expect(restartCommand(`${root}/h`)).toBeUndefined()
  })

  it("take no scrap of output for a start", () => {
    const { text } = seeded(7)
    for (let round = 0; round < 500; round++) {
      const stdout = text(["FARHAND ", "{", "}", '"outcome":', '"ready"', ",", "\n", "\x1b[2J"], 9)
      expect(readSetupOutput("pc", { stdout, stderr: "" }).failure.message).toMatch(/^\P{C}+$/u)
    }
  })
})

// Every reader of ours that takes text or bytes from outside. The helper's own are in helperJson.test.ts.
import { readdirSync, readFileSync } from "node:fs"
import { describe, expect, it } from "vitest"
import { question } from "../../../src/domain/Change.ts"
import { decodeText } from "../../../src/domain/decodeText.ts"
import { parseElement } from "../../../src/domain/desktop/elementText.ts"
import { textIn } from "../../../src/domain/desktop/fileContent.ts"
import { imageIn } from "../../../src/domain/desktop/imageIn.ts"
import { parseChord } from "../../../src/domain/desktop/keyChord.ts"
import { cleanLabel, cleanPath } from "../../../src/domain/desktop/labels.ts"
import { decodePng, rasterOf } from "../../../src/domain/desktop/linux/pictures.ts"
import { encodePng } from "../../../src/domain/desktop/linux/png.ts"
import { commandOf, menuEntries, programOf } from "../../../src/domain/desktop/linux/programs.ts"
import { chooseSession, cookiesIn } from "../../../src/domain/desktop/linux/session.ts"
import { parseCommandOutput } from "../../../src/domain/desktop/ocr/commandOutput.ts"
import { secretsInPicture } from "../../../src/domain/desktop/ocr/secrets.ts"
import { encodeFrame, frameReader } from "../../../src/domain/desktop/protocol/frames.ts"
import { pinnedRecord, recordsFor } from "../../../src/domain/desktop/ssh/knownHosts.ts"
import { parseReadyFile, readSetupOutput, startErrorOf } from "../../../src/domain/desktop/ssh/setupCommand.ts"
import { parseDestination, sshOptionsFor } from "../../../src/domain/desktop/ssh/sshConfig.ts"
import { endOf, newLines, redactScreen, shownLines } from "../../../src/domain/desktop/terminal.ts"
import { forbiddenArgument, wordsOf } from "../../../src/domain/fleet/agent/allowList.ts"
import { expand, undeclaredWrites } from "../../../src/domain/fleet/agent/command.ts"
import { SPELLINGS } from "../../../src/domain/fleet/agent/itemSpelling.ts"
import { outputCapture } from "../../../src/domain/fleet/agent/outputCapture.ts"
import { behindScripts, runnerIn } from "../../../src/domain/fleet/agent/programs.ts"
import { attributesFromRoot, lfsPointerOf } from "../../../src/domain/fleet/gitText.ts"
import { admittingLine } from "../../../src/domain/fleet/jobs/admittingLine.ts"
import { assignmentsOf, requirementsOf } from "../../../src/domain/fleet/jobs/flagValues.ts"
import { readJobs } from "../../../src/domain/fleet/jobs/readJobs.ts"
import { starterJobs } from "../../../src/domain/fleet/jobs/starterJobs.ts"
import { declaredTests } from "../../../src/domain/fleet/agent/declaredTests.ts"
import { readJUnit } from "../../../src/domain/fleet/junit.ts"
import { proxyFor } from "../../../src/domain/fleet/proxy.ts"
import { relayBaseUrl } from "../../../src/domain/fleet/relayUrl.ts"
import { badEndings } from "../../../src/domain/fleet/runners/badEndings.ts"
import { READERS, readTranscript } from "../../../src/domain/fleet/runners/transcript.ts"
import { chainInCommand, operatorInStep, stepsOfChain, wordsOfLine } from "../../../src/domain/fleet/shellSyntax.ts"
import { lineSplitter, readLine } from "../../../src/domain/fleet/ssh/messages.ts"
import { printable } from "../../../src/domain/fleet/terminalText.ts"
import { normalizeCwd } from "../../../src/domain/fleet/wire/hashes.ts"
import { versionMatches } from "../../../src/domain/fleet/wire/requirements.ts"
import { shownArgv } from "../../../src/domain/fleet/wording.ts"
import { redact, redactArgv } from "../../../src/domain/secrets/redact.ts"
import { restoreSecrets } from "../../../src/domain/secrets/restore.ts"
import { safeFileName } from "../../../src/domain/safeFileName.ts"
import { untrusted } from "../../../src/domain/untrusted.ts"
import { readSheet } from "../../../src/domain/vimina/csvRows.ts"
import { readChord, readKey, readKeys, readSendKeys } from "../../../src/domain/vimina/keys.ts"
import { parseScript } from "../../../src/domain/vimina/vma/parse.ts"
import { fitsPattern } from "../../../src/domain/vimina/vma/wildcards.ts"
import { readReply } from "../../../src/domain/vimina/wire.ts"
import { socketOf } from "../../../src/layers/desktop/linux/bus.ts"
import { labelledLines } from "../../../src/programs/cli/fleet/labelledLines.ts"
import { withShortCitations } from "../../../src/programs/shortCitations.ts"
import { judged } from "../../fleet/support/records.ts"
import { pair, recorded } from "../../fleet/support/runnerOutput.ts"
import { dice } from "../../support/dice.ts"
import { cpuMsOf } from "./support/cpu.ts"
import { damaged, swollen } from "./support/damage.ts"

const bytes = (text) => Buffer.from(text, "latin1")
const fixture = (path) => readFileSync(new URL(path, import.meta.url), "latin1")
const KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl"
const READY = '{"protocol":1,"instance":"ab","processId":4,"sessionId":1,"port":80,"secret":"cd"}'
const OUTPUT =
  "\x1b[32m✓\x1b[0m C:\\app\\a.ts (12ms, setup 3 s)\r\n\x1b]0;title\x07Tue, 3 Feb 2026 10:11:12 GMT win32 v22.1.0 2026-02-03T10:11:12.5Z\n"
const SECRETS =
  'password = "a b" Bearer abcdefghij eyJabcde.abcdef.abc -----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----'

/** For a reader whose caller turns an `Error` into a message. A `TypeError` or `RangeError` is still a bug. */
const mayRefuse = (read) => (text) => {
  try {
    read(text)
  } catch (error) {
    if (error.constructor !== Error) throw error
  }
}

/** What each test runner printed, read as if a command that names it had printed that on both streams. */
const runnerOutputs = ["runners", "runnerVariants"].flatMap((folder) => {
  const url = new URL(`../../fleet/fixtures/${folder}/`, import.meta.url)
  const read = (text) => [
    readTranscript({ stdout: text, stderr: "" }, ["/home/dev/src/a"]),
    badEndings(["sh", "-c", "mocha; pytest; cargo test; python -m unittest"], text, "", false),
  ]
  const files = readdirSync(url).filter((file) => /failing|verbose|names|pnpm|[jx]unit|todo/.test(file))
  return files.map((file) => [`the runner's output in ${file}`, [readFileSync(new URL(file, url), "utf8"), read]])
})

it("damages the output of every test runner that has a reader", () => {
  const met = runnerOutputs.flatMap(([, [good]]) => readTranscript({ stdout: good, stderr: "" }, [])?.runs ?? [])
  expect(new Set(met.map(({ runner }) => runner))).toEqual(new Set(READERS.map(({ runner }) => runner)))
})

/** Marks, places and names in doubt are read only as two machines are compared. */
const comparisons = [
  "differ/cargo-quiet",
  "differ/mocha-dots",
  "differ/mocha-namesakes",
  "differ/mocha-workspaces",
  "differ/pytest-printing",
  "differ/pytest-same-seed",
  "differ/pytest-subtests",
  "differ/pytest-workers-summary",
  "differ/unittest-warnings",
  "differ/vitest-dots",
  "alike/tape-comments",
].map((name) => {
  const { first, second, request } = recorded(name)
  const read = (stdout) => pair({ stdout, stderr: "" }, second, request)
  return [`the outputs compared in ${name}`, [first.stdout + first.stderr, read]]
})
const swapped = recorded("differ/pytest-quiet")

/** By name: a good input, and a function that reads any input and asserts what must hold. */
const readers = {
  ...Object.fromEntries([...runnerOutputs, ...comparisons]),
  "commands that may change the order of tests": [
    "sh -c A=1 make -j2 && tox -p; coverage run --parallel -m pytest --random-order-seed=1 --a.shuffle.b=false",
    (text) => pair(swapped.first, swapped.second, { command_argv: ["sh", "-c", text.replaceAll("\0", "")] }),
  ],
  "text files": ["\xff\xfea\0\x3d\xd8\0\xde", (text) => [decodeText(bytes(text)), decodeText(bytes("a"), text)]],
  "screenshots from a portal": [
    Buffer.from(await encodePng(rasterOf({ width: 2, height: 2, pixels: Uint32Array.of(1, 2, 3, 4) }))).toString(
      "latin1",
    ),
    (text) => decodePng(bytes(text)),
  ],
  "menu entries": [
    '/a/b.desktop:[Desktop Entry]\n/a/b.desktop:Name[de] = B\\s\n/a/b.desktop:Exec=env A="b \\\\"c" \'d e\' %U 1%%',
    (text) => [...menuEntries(text.split("\n")).map(({ exec }) => exec), text].map((exec) => commandOf(exec, ["a"])),
  ],
  "the tests that a file declares": [
    'import { it as t } from "node:test"\n/* a */ const b = /[/]/, c = `d${{}}`; // e\nawait t.skip("f", () => {})\n',
    declaredTests,
  ],
  "process command lines": [
    "/usr/bin/python3.12 -X dev -u ./app.py",
    (text) => programOf(text.split(" ")[0], text.split(" "), text),
  ],
  "session variables": [
    "/proc/1/environ:DISPLAY=:0.0\n/proc/1/environ:LANG=C\n/proc/2/environ:WAYLAND_DISPLAY=wayland-0",
    (text) => chooseSession(text.split("\n")),
  ],
  "Xauthority files": [
    "\x01\0\0\x02pc\0\x010\0\x12MIT-MAGIC-COOKIE-1\0\x04abcd",
    (text) => cookiesIn(bytes(text), "0"),
  ],
  "D-Bus addresses": ["tcp:a=b;unix:guid=1,path=/run/user/1000/b%20us,a=b", socketOf],
  "edited secrets": [
    'a\r\npassword = "[redacted]"\nThe witness, [redacted], said so',
    (text) => restoreSecrets(text, text.replace("[redacted]", "x7Kq2mPz9w")),
  ],
  "typed command lines": [
    'npm ci && find . -exec "a b" {} ; c 2>&1 | d',
    (text) => [operatorInStep, chainInCommand, stepsOfChain].map((read) => read(wordsOfLine(text))),
  ],
  "package scripts": [
    `A=1 npm run a && npx c8 node_modules/.bin/jest@30.js "a b" 'c' -- --test`,
    (text) => runnerIn(behindScripts(["npm", "test", ...text.split(" ")], { test: text, a: text })),
  ],
  "a queue's items": [
    "-a/[id]/(b)/{c,d}::e$.test.js",
    (item) => {
      const around = { cwd: "/app", namesIn: () => ["other"], isFolder: () => false, inScript: true, items: [item] }
      // A longer path names no file, and only an item that does is spelled.
      for (const spell of item.length <= 4096 ? Object.values(SPELLINGS) : []) spell(item, around)
    },
  ],
  "requirements and assignments": ["node >=22 mac=0,1", (text) => [requirementsOf([text]), assignmentsOf([text])]],
  "key chords": ["Ctrl + Shift++", (text) => [parseChord, readChord, readKey, readKeys].map((read) => read(text))],
  "element names": ['Edit "Say \\"hi\\"" #txtName', parseElement],
  "an SSH session's lines": ['motd\r\nFARHAND {"type":"shell"}\n', (text) => lineSplitter(readLine)(bytes(text))],
  "LFS pointers": [`version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 5\n`, lfsPointerOf],
  "attributes files": ['# a\n*.bat eol=crlf\n"a b/\\"c" -text\n', (text) => attributesFromRoot("lib/", text)],
  "CSV rows": ['Title\r\nName;Notes\r\nAnn;"a;""b""\nc"\r\n;\r\n', (text) => readSheet(text, ["Name", "Notes"])],
  "text patterns": ["Saved * as *", (text) => [fitsPattern(text, text), fitsPattern("*a*b", text)]],
  "an OCR command's output": ['[{"text":"Save","x":1,"y":2.5,"width":30,"height":9}]', parseCommandOutput],
  "SendKeys sequences": ["^a{TAB 3}Ann~%(f{ENTER}){+}", readSendKeys],
  "helper frames": [
    encodeFrame({ id: 1, result: ["a"] }, bytes("abc")).toString("latin1"),
    mayRefuse((text) => frameReader()(bytes(text))),
  ],
  "helper announcements": [READY, parseReadyFile],
  "setup output": [
    `noise\r\nFARHAND {"outcome":"ready","detail":${JSON.stringify(READY)}}`,
    (stdout) => readSetupOutput("pc", { stdout, stderr: "" }),
  ],
  "start failures": [
    '#< CLIXML <S S="Error">a_x000D_</S>{"reason":"compile","detail":"x"}',
    (text) => startErrorOf("pc", text).message,
  ],
  known_hosts: [
    `@revoked [pc]:2,*.a?,!b ${KEY} c\n|1|c2FsdA==|aGFzaA== ${KEY}\npc ${KEY}`,
    (text) => recordsFor("pc", text, "file"),
  ],
  "host key pins": [KEY, pinnedRecord],
  ssh_config: [
    'Host pc *.a !b\n  HostName=%h.lan # c\n  IdentityFile "a b"\nMatch !user a,b host pc*\n  Include x\nProxyJump a@b:2',
    mayRefuse((text) => sshOptionsFor(text, { alias: "pc", user: undefined, localUser: "me", include: () => [] })),
  ],
  "SSH destinations": ["ssh://a@b@[::1]:22", parseDestination],
  "pulled files": [
    fixture("../../../docs/images/relay-page-live.png").slice(0, 40),
    (text) => [imageIn(bytes(text)), textIn(bytes(text))],
  ],
  "pulled JPEG files": [
    "\xff\xd8\xff\xe1\0\x10Exif\0\0MM\0*\0\0\0\x08\xff\xc0\0\x11\x08\0\x02\0\x03\x03\x01",
    (text) => imageIn(bytes(text)),
  ],
  "screen text": [SECRETS, (text) => expect(cleanLabel(text, 80) + cleanPath(text, 80)).toMatch(/^\P{Cc}{0,160}$/u)],
  secrets: [SECRETS, redact],
  "fenced text": [
    "a </ untrusted-content> b",
    (text) => expect(untrusted(text).match(/<\/untrusted-content/gi)).toHaveLength(1),
  ],
  questions: ["click \n a\u202e", (act) => expect(question({ machine: "pc", act })).not.toMatch(/[\n\r\u202e]/)],
  "file names": ["..\\a/ con .tar.gz. ", (text) => expect(safeFileName(text)).toMatch(/^(?![. ])[^\\/:\0]+(?<![. ])$/)],
  "VMA scripts": [
    'var a = [1, "b\\n"]\nif (a[0] + 2) * -3 > 1 && !a\n  click(1, 2) // c\nelse\n  log("x")\nend',
    parseScript,
  ],
  "Vimina replies": ['log {"id":1,"ok":true,"result":{"a":[1]}}', readReply],
  "allow-list entries": [
    'npm "a b" --reporter=../x -r.a data:x',
    (text) => ["npm", "node", "git"].map((name) => forbiddenArgument([name, "-a"], wordsOf(text))),
  ],
  placeholders: [
    "a{index}/{total} {items}",
    (text) => expand(text.split(" "), { mode: "split", index: 0, index_total: 2, items: ["i"] }),
  ],
  "write scopes": [
    "./out/**/{a,b}*[0-9].?s",
    (glob) =>
      undeclaredWrites({ cwd_rel: ".", write: true, write_scope: [glob] }, [
        "out/x/aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.js",
      ]),
  ],
  "shown commands": [
    "a --token b c=\u202e",
    (text) => expect(shownArgv(redactArgv(text.split(" ")))).not.toMatch(/\p{C}/u),
  ],
  "project folders": ["./a\\..//b/", (text) => expect(normalizeCwd(text)?.split("/") ?? []).not.toContain("..")],
  "version ranges": [
    ">=22.1, <23 || ^1.2.x || 1 - 2",
    (text) => [versionMatches("v22.3.0", text), versionMatches(text, ">=1")],
  ],
  "farhand.yaml": [
    'jobs:\n  t: &a\n    run: npm "a b" {items}\n    setup: [[a, 1], b c]\n    env: {A: 1.5, B: true}\n    on: [mac]\n  u: *a\n',
    (text) => admittingLine([...(readJobs(text).success?.values() ?? [])]),
  ],
  "project manifests": [
    '[project]\n[dependency-groups]\ndev = ["pytest"]\n[workspace]\n{"scripts":{"test":"a"}}',
    (text) => starterJobs({ read: () => text, has: (path) => !/lock/.test(path), pythonTests: [], python: "python" }),
  ],
  "proxy variables": [
    "http://a:b%40@[::1]:8,*.lan 10.0.0.0/8,10.0.0.1-10.0.0.9",
    (text) =>
      ["https://10.1.1.1", "https://[fd00::1]"].map((relay) =>
        proxyFor(new URL(relay), { HTTPS_PROXY: text.split(",")[0], NO_PROXY: text }),
      ),
  ],
  "secrets in pictures": [`${SECRETS} ghp_0O1lI 5Sx7Kq2mPz9wQ4rT8v`, secretsInPicture],
  citations: [`${untrusted("a")}\nbasedOn: {"observationId":"ab12","windowId":4}`, withShortCitations],
  "relay addresses": ["https://relay.invalid:8/a//", (text) => relayBaseUrl(text, false)],
  "JUnit files": [
    fixture("../../fleet/fixtures/node.xml").slice(0, 400),
    (text) => readJUnit([{ path: "a", data: bytes(text) }], "/app"),
  ],
  "JUnit names": [
    '<testsuite name="s"><testcase name="a &amp; b" file="/app/a"><failure><![CDATA[c]]></failure></testcase></testsuite>',
    (text) => readJUnit([{ path: "a", data: bytes(text) }], "/app"),
  ],
  "command output": [
    OUTPUT,
    (text) => {
      const captured = (size) => {
        const [capture, data] = [outputCapture("utf-8"), Buffer.from(text)]
        for (let at = 0; at < data.length; at += size) capture.write(data.subarray(at, at + size))
        return capture.end()
      }
      expect(captured(Math.ceil(text.length / 7) + 1).sha256).toBe(captured(Infinity).sha256)
    },
  ],
  "terminal text": [OUTPUT, (text) => expect(printable(text)).not.toMatch(/(?![\n\t])\p{Cc}/u)],
  "live output": [
    OUTPUT,
    (text) =>
      labelledLines(false, (_, line) => expect(line).toMatch(/^\[a\] /)).add({
        machine_name: "a",
        stream: "stdout",
        text,
      }),
  ],
  terminals: [
    `${OUTPUT}   \n-----END PRIVATE KEY-----\n$ `,
    (text) => newLines(shownLines(text), shownLines(redactScreen(endOf(`${text}\nmore`, 16_000)))),
  ],
  verdicts: [
    OUTPUT,
    (text) =>
      judged([
        { name: "a", os: "windows", stdout: text },
        { name: "b", stdout: `${text}/` },
        { name: "c", stdout: [...text].toReversed().join("") },
      ]),
  ],
}

describe.each(Object.entries(readers))("%s", (_name, [good, read]) => {
  it("take any damage", () => {
    const roll = dice(1)
    for (let round = 0; round < 500; round++) {
      const text = damaged(good, roll)
      expect(() => read(text), JSON.stringify(text)).not.toThrow()
    }
  })

  // Linear work on this much text takes a hundredth of the limit, and quadratic work far more than it.
  it("take any part repeated to 100 kB", () => {
    const roll = dice(2)
    for (let round = 0; round < 25; round++) {
      const { text, description } = swollen(good, roll, 100_000)
      expect(
        cpuMsOf(() => expect(() => read(text), description).not.toThrow()),
        description,
      ).toBeLessThan(1000)
    }
  })
})

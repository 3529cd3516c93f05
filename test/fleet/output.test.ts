import { Struct } from "effect"
import { describe, expect, it } from "vitest"
import { chance, judged, PLATFORMS, rootOf } from "./support/records.ts"

const alike = (a, b, request = {}) =>
  judged(
    [
      { name: "a", stdout: a },
      { name: "b", stdout: b },
    ],
    request,
  )
const across = (mac, win, request = {}) =>
  judged(
    [
      { name: "mac", os: "macos", stdout: mac },
      { name: "win", os: "windows", stdout: win },
    ],
    request,
  )

describe("masks", () => {
  it.each([
    ["one\r\ntwo\r\n\r\n", "one\ntwo\n", ["line endings"]],
    ["\x1b[32mok\x1b[0m \x1b]8;;http://x\x07link", "ok link", ["colour codes"]],
    ["at /home/dev/src/a/lib.js:3", "at /home/dev/src/b/lib.js:3", ["project root"]],
    ["[2027-01-02T08:00:00.787Z] at 08:00:00", "[2027-01-02T09:00:01+01:00] at 8:00:01 AM", ["timestamps"]],
    ["2027-01-02 08:00:00,123 INFO up", "2027-01-02 08:00:01,004 INFO up", ["timestamps"]],
    [
      "Sat Jan 02 2027 08:00:01 GMT+0000 (Coordinated Universal Time)",
      "Sat Jan 02 2027 16:00:00 GMT+0800 (中国标准时间)",
      ["timestamps"],
    ],
    ["Sat Jan  2 08:00:00 UTC 2027", "Sat Jan  2 08:00:01 UTC 2027", ["timestamps"]],
    ["Sat, 02 Jan 2027 08:00:00 GMT", "Sat, 02 Jan 2027 08:00:01 GMT", ["timestamps"]],
    ["2027/01/02 08:00:00 up", "2027/01/02 08:00:01 up", ["timestamps"]],
    ["Jan  2 08:00:00 up", "Jan  2 08:00:01 up", ["timestamps"]],
    ['{"time":1798876800120}', '{"time":1798876801003}', ["timestamps"]],
    ["\x1b[1mdue 02:00:00 at 08:00:00", "\x1b[1mdue 02:00:00 at 08:00:01", ["timestamps"]],
    ["(node:15958) Warning: old", "(node:71) Warning: old", ["process ids"]],
    ["/home/dev/src/a at 08:00:00", "/home/dev/src/a at 08:00:01", ["timestamps"]],
  ])("%j equals %j, and each is shown as its machine's own", (a, b, masks) =>
    expect(alike(a, b)).toMatchObject({
      status: "consistent",
      masks,
      outputs: [
        { labels: ["a"], stdout: a },
        { labels: ["b"], stdout: b },
      ],
    }),
  )

  it("reads a time without a zone in the machine's own zone, and in any only when it is not known", () => {
    expect(across("at 08:00:00", "at 16:00:01").status).toBe("consistent")
    expect(across("at 08:00:00", "at 15:00:01").status).toBe("divergent")
    const edit = ({ facts: { utc_offset_min: _, ...facts }, ...envelope }) => ({ ...envelope, facts })
    expect(
      judged([
        { name: "a", stdout: "at 08:00:00" },
        { name: "b", stdout: "at 15:00:01", edit },
      ]).status,
    ).toBe("consistent")
  })

  it.each([
    ["took 12ms", "took 1.1 s"],
    ["ℹ duration_ms 141.95", "ℹ duration_ms 99"],
    ["  ✓ adds (45ms)", "  ✓ adds"],
    ["Duration  451ms (transform 43%, import 26%)", "Duration  1.20s (import 50%, transform 12%, tests 9%)"],
    ["Time:        1.2 s, estimated 2 s", "Time:        0.91 s"],
    ["ok 1 - adds # time = 0.93ms", "ok 1 - adds # time = 1.2ms"],
    ["Elapsed: 00:00:00.25", "Elapsed: 00:00:01.10"],
    ["/home/dev/src/a built in 5ms", "/home/dev/src/a built in 6ms"],
    ...[
      "--- PASS: TestA (0.#s)",
      "Finished `test` profile [unoptimized + debuginfo] target(s) in 0.#s",
      "[INFO] Total time:  0.# s",
      "  Passed A.B [# ms]",
      "1/1 Test #1: a ....   Passed    0.@ sec",
      " ✓ a.test.ts (3 tests) #ms",
      "BUILD SUCCESSFUL in #ms",
      "added 3 packages in #ms",
      "real\t0m0.#1s",
      "time=#ms",
      "耗时 #ms",
      "#ms elapsed",
      "3 passing (#ms)",
      "exited after 0.# seconds",
    ].map((form) => ["41", "42"].map((number) => form.replace(/#(?!1:)|@/, number))),
  ])("takes %j against %j for speed, and shows both", (a, b) => {
    expect(alike(a, b)).toMatchObject({
      status: "divergent-platform",
      masks: ["durations"],
      differences: [{ explained: true, values: { "id-a": a, "id-b": b } }],
    })
  })

  it.each([
    "# passed",
    "# skipped",
    "# sec-tors",
    "# m",
    "# us",
    "abc#s",
    "v1.2.#",
    "0:#",
    "a.js:12:#",
    "00:11:#:33:44:55",
    "20#-01-02",
    "(# tests)",
    "2027-01-02 08:08:27,#0",
    "2027-01-02T08:08:27Z,#",
    "/home/dev/src/a#",
    "#%",
    "Duration 5ms (# tests)",
    "# 5ms",
    "#,5ms",
    "5ms #",
    "pid #",
  ])("keeps the number in %j", (form) => {
    expect(across(form.replace("#", "41"), form.replace("#", "42")).status).toBe("divergent")
  })

  it.each([
    ["mtime 2021-06-01 10:15:42", "mtime 1970-01-01 00:00:00"],
    ["mtime 2021-06-01 08:00:00", "mtime 2021-06-01 08:00:01"],
    ["due 2020-03-01T00:00:00Z", "due 2020-02-29T23:59:59Z"],
    ["Next backup at 02:00:00", "Next backup at 14:37:10"],
    ["Video length: 00:03:25", "Video length: 00:04:10"],
    ["src/a.ts 12:30:45", "src/a.ts 11:20:40"],
    ["user ann: lockout 30s", "user ann: lockout 900s"],
    ["ok: backoff is 100ms", "ok: backoff is 100s"],
    ["ok: backoff is 100ms", "ok: backoff is 200ms"],
    ["✓ backoff is 100ms", "✓ backoff is 200ms"],
    ["cache lifetime (30s)", "cache lifetime (3000s)"],
    ["animation-delay (200ms)", "animation-delay"],
    ["animation duration: 200ms", "animation duration: 300ms"],
    ["transition: opacity 0.125s", "transition: opacity 0.250s"],
    ["took 900ms", "took 90s"],
    ["failed, retrying in 100ms", "failed, retrying in 200ms"],
    ["at 08:00:00", "at 08:00:03"],
    ["at 08:00:00", "at 07:59:58"],
    ["1798876800120", "1798876900120"],
    ["timeout=5s", "timeout=6s"],
    ['{"requestTimeout": "30s"}', '{"requestTimeout": "60s"}'],
    ["Result: 1m 3s", "Result: 1m 4s"],
    ["expected: 08:00:00", "expected: 09:00:00"],
    ["41ms", "42ms"],
    ["done in 3ms\n1m 30s", "done in 4ms\n90s"],
    ["backoff: 200ms 400ms", "backoff: 200ms 800ms"],
    ["half of it is 1.5 s", "half of it is 2.5 s"],
    ["expires in 30s", "expires in 60s"],
    ["retrying after 5 seconds", "retrying after 6 seconds"],
    ["opens at 09:05:00", "opens at 17:05:00"],
    ["2027-01-02T09:05:00Z", "2027-01-03T01:05:00Z"],
    ["the 1980s", "the 1990s"],
    ["2020-01-01T00:00:00.000Z", "2019-12-31T16:00:00.000Z"],
    ["due 2020-06-01 12:00:00 at 08:08:27", "due 2020-06-01 17:45:00 at 08:08:28"],
    ["Thu Jan 01 1970 00:00:00 GMT+0000", "Thu Jan 01 1970 00:00:00 GMT+0800"],
  ])("keeps the time in %j, and shows both", (a, b) => {
    const { status, differences } = alike(a, b)
    const last = (text) => text.split("\n").at(-1)
    expect([status, differences[0].values]).toEqual(["divergent", { "id-a": last(a), "id-b": last(b) }])
  })

  it("says so when only times that may be results differ", () => {
    expect(alike("a 41ms", "a 42ms").notes).toEqual([expect.stringContaining("differs only in times")])
    expect(alike("a 41ms", "b 42ms").notes).toEqual([])
  })

  it("never hides 41 against 42, whatever sits next to it", () => {
    const { pick, text } = chance(3)
    const gaps = [" ", "\n", "\t", ", ", "=", "(", ")", " - ", "\x1b[0m ", " / ", '"', ": "]
    for (let round = 0; round < 300; round++) {
      const noise = (os, name) => [
        os,
        PLATFORMS[os].node,
        PLATFORMS[os].home,
        PLATFORMS[os].temp,
        rootOf(os, name),
        PLATFORMS[os].platform.arch,
        `took ${round + Number(os === "windows")}ms`,
        `done in 0.${round}${Number(os === "windows")}s`,
        `08:00:0${Number(os === "windows")}`,
        `2027-01-02T08:00:00.${round}${Number(os === "windows")}Z`,
        os === "windows" ? "a\\b" : "a/b",
        "\x1b[31m",
        "duration_ms 7",
      ]
      const [ours, theirs] = [noise("macos", "mac"), noise("windows", "win")]
      const slots = ours.map((_, place) => `<${place}>${pick(gaps)}`)
      const form = `${text(slots, 3)}#${pick(gaps)}${text(slots, 3)}`
      const [mac, win] = [ours, theirs].map((values) => form.replace(/<(\d+)>/g, (_, place) => values[place]))
      const compare = pick(["text", "lines"])
      expect(across(mac.replace("#", "41"), win.replace("#", "42"), { compare }).status, form).toBe("divergent")
      expect(across(mac.replace("#", "41"), win.replace("#", "41"), { compare }).status, form).not.toBe("divergent")
    }
  })

  it("tells a printed placeholder from a masked value", () =>
    expect(alike("‹root›", "/home/dev/src/b").status).toBe("divergent"))

  it("leaves out the masks that a W2M policy turns off", () => {
    expect(alike("a\r\n", "a\n", { compare_policy: { normalize_crlf: false } }).status).toBe("divergent")
  })

  it.each(["1", "1.", "\r", "\n", " ", "\x1b[", "\x1b]", " (", "0:", "\\", " (a 1s, ", "1m ", "1s ", "1s\n"])(
    "gets through a long run of %j",
    (piece) => {
      const text = piece.repeat(2 ** 18 / piece.length)
      expect(across(`${text}é41`, `${text}é42`).status).toBe("divergent")
    },
  )
})

describe("platforms", () => {
  it.each([
    ["/Users/dev/src/mac/lib/x.js", "c:\\users\\dev\\src\\win\\lib\\x.js", ["project root", "separators"]],
    ['{"at":"/Users/dev/src/mac/x"}', '{"at":"C:\\\\Users\\\\dev\\\\src\\\\win\\\\x"}', ["project root", "separators"]],
    ["darwin-arm64 node v22.19.0", "win32-x64 node v24.3.0", ["OS names", "architecture names", "node versions"]],
    [
      "/Users/dev and /var/folders/zz/T",
      "C:\\Users\\dev and C:\\Users\\dev\\AppData\\Local\\Temp",
      ["home folders", "temp folders"],
    ],
    ["sep: / delimiter: :", "sep: \\ delimiter: ;", ["separators"]],
    ["bin:lib/1/2 logs/2024/01 2024/01/a.md", "bin;lib\\1\\2 logs\\2024\\01 2024\\01\\a.md", ["separators"]],
    ["https://r.invalid/darwin/x to a/b", "https://r.invalid/win32/x to a\\b", ["OS names", "separators"]],
    ["  ✓ adds", "  √ adds", ["check marks"]],
    ["runs on darwin or win32; this is darwin", "runs on darwin or win32; this is win32", ["OS names"]],
  ])("explain %j against %j", (mac, win, masks) =>
    expect(across(mac, win)).toMatchObject({ status: "divergent-platform", masks }),
  )

  it("even out a root in a file URL", () => {
    expect(across("file:///Users/dev/src/mac/x.js", "file:///C:/Users/dev/src/win/x.js").status).toBe("consistent")
  })

  it.each([
    ["win32", "darwin"],
    ["v22.19.0", "v24.3.1"],
    ["a\\b", "a/b"],
    ["darwin", "x64"],
    ["22", "24"],
    ["darwin", "win32\nmore"],
    ["7/2", "7\\2"],
    ["x=7 / 2.", "x=7 \\ 2."],
    ["on 1/2/2027", "on 1\\2\\2027"],
    ["at 12:30", "at 12;30"],
    ["error: x", "error; x"],
    ["GET https://r.invalid/api/users", "GET https://r.invalid/api\\users"],
    ["ratio:7/2", "ratio:7\\\\2"],
  ])("do not explain %j against %j", (mac, win) => expect(across(mac, win).status).toBe("divergent"))

  it.each(["/", "1/", "1", "a:", "https:"])("get through a long line of %j", (piece) => {
    expect(
      across(`${piece.repeat(2 ** 15 / piece.length)} 41`, `${piece.repeat(2 ** 15 / piece.length)} 42`).status,
    ).toBe("divergent")
  })

  it("do not bury a real difference in the diff", () => {
    const log = (separator, total) =>
      `${Array.from({ length: 900 }, (_, line) => `ok test${separator}${line}.js\n`).join("")}total ${total}`
    expect(across(log("/", 41), log("\\", 42)).differences).toMatchObject([
      {
        values: { "id-mac": "total 41", "id-win": "total 42" },
        diffs: [
          {
            unified:
              "@@ -899,3 +899,3 @@\n-ok test/898.js\n+ok test\\898.js\n-ok test/899.js\n+ok test\\899.js\n-total 41\n+total 42\n",
          },
        ],
      },
    ])
  })

  it("excuse nothing between two machines of one platform", () => {
    const machines = [
      { name: "a", os: "macos", stdout: "x/y" },
      { name: "b", os: "windows", stdout: "x\\y" },
      { name: "c", os: "windows", stdout: "x/y" },
    ]
    expect(judged(machines).status).toBe("divergent")
  })
})

describe("compare", () => {
  it("lines ignores order, not counts", () => {
    expect(alike("a\nb\n", "b\na\n")).toMatchObject({
      status: "divergent",
      notes: [expect.stringContaining('compare to "lines"')],
    })
    expect(alike("a\nb\n", "b\na\n", { compare: "lines" }).status).toBe("consistent")
    expect(alike("a\nb\nb", "a\na\nb", { compare: "lines" }).status).toBe("divergent")
    expect(across("a/z\naZ", "aZ\na\\z", { compare: "lines" }).status).toBe("divergent-platform")
  })

  it("exit_code ignores the text and still shows it", () => {
    expect(alike("41", "42", { compare: "exit_code" })).toMatchObject({
      status: "consistent",
      outputs: [{ stdout: "41" }, { stdout: "42" }],
    })
  })

  it("covers stderr, with the same masks", () => {
    const warned = (a, b) =>
      judged([
        { name: "a", stderr: a },
        { name: "b", stderr: b },
      ])
    expect(warned("done in 3ms", "done in 4ms").status).toBe("divergent-platform")
    expect(warned("41", "42").differences).toMatchObject([{ field: "stderr" }])
  })

  it("names each machine's value and shows a diff", () => {
    expect(alike("start\ntotal 41 in 3ms\n", "start\ntotal 42 in 9ms\n").differences).toEqual([
      {
        field: "stdout",
        explained: false,
        values: { "id-a": "total 41 in 3ms", "id-b": "total 42 in 9ms" },
        diffs: [{ from: "a", to: "b", unified: "@@ -1,2 +1,2 @@\n start\n-total 41 in 3ms\n+total 42 in 9ms\n" }],
      },
    ])
  })

  it("finds a difference far along one line, and shows both sides of a total change", () => {
    const long = (value) => `${"x".repeat(50_000)} ${value} ${"y".repeat(50_000)}`
    expect(alike(long(41), long(42)).differences[0].values["id-b"]).toContain(" 42 ")
    const { unified } = alike("a\n".repeat(5000), "b\n".repeat(5000)).differences[0].diffs[0]
    expect(unified).toMatch(/^-a$[^]*^\+b$/m)
    expect(unified.length).toBeLessThan(5000)
  })
})

describe("output that is not all there", () => {
  const huge = (middle, end = "\n") => `${`line${end}`.repeat(300_000)}${middle}${end}${`line${end}`.repeat(300_000)}`

  it("is equal only by a hash of all of it", () => {
    const [a, b] = [huge(41), huge(42)]
    expect(alike(a, b)).toMatchObject({
      status: "divergent",
      notes: [expect.stringContaining("only hashes were compared")],
    })
    expect(alike(a, huge(41, "\r\n")).status).toBe("consistent")
  })

  it("is compared raw when it does not decode", () => {
    expect(alike([0xc4, 0x41], [0xc5, 0x41]).status).toBe("divergent")
    expect(alike([0xc4, 0x41], [0xc4, 0x41]).status).toBe("consistent")
  })

  it("is equal as text across code pages", () => {
    expect(
      judged([
        { name: "mac", stdout: "你好" },
        { name: "win", stdout: [0xc4, 0xe3, 0xba, 0xc3], encoding: "gbk" },
      ]).status,
    ).toBe("consistent")
  })
})

describe("W2M agents", () => {
  const edit = (envelope) => ({
    ...Struct.omit(envelope, ["stdout", "stderr", "facts", "changed_paths"]),
    stdout_head: envelope.stdout_tail,
  })
  const old = (a, b) =>
    judged([
      { name: "a", stdout: a, edit },
      { name: "b", os: "windows", stdout: b, edit },
    ]).status
  const filler = "line\n".repeat(2000)

  it("get the masks on short output", () => {
    expect([old("at 08:00:00\n", "at 08:00:01\r\n"), old("linux", "win32"), old("41", "42")]).toEqual([
      "consistent",
      "divergent-platform",
      "divergent",
    ])
  })

  it("are not believed on equal excerpts", () => {
    expect(old(`41${filler}`, `42${filler}`)).toBe("divergent")
    expect(old(filler, filler.replaceAll("\n", "\r\n"))).toBe("consistent")
    expect(old([0xc4, 0x41], [0xc5, 0x41])).toBe("divergent")
  })

  it("can be compared with ours", () => {
    expect(
      judged([
        { name: "a", stdout: "at 08:00:00", edit },
        { name: "b", stdout: "at 08:00:01" },
      ]).status,
    ).toBe("consistent")
  })
})

import { deflateSync, inflateSync } from "node:zlib"
import { Result } from "effect"
import { describe, expect, it } from "vitest"
import { namedKeys, parseChord, reachesShell } from "../../src/domain/desktop/keyChord.ts"
import { keysymOf } from "../../src/domain/desktop/linux/keysyms.ts"
import { crop, decodePng, rasterOf, shrink } from "../../src/domain/desktop/linux/pictures.ts"
import { encodePng, pngOf } from "../../src/domain/desktop/linux/png.ts"
import { commandOf, entriesNamed, menuEntries, programOf } from "../../src/domain/desktop/linux/programs.ts"
import { chooseSession, cookiesIn } from "../../src/domain/desktop/linux/session.ts"
import { digestOf, tilesAt } from "../../src/domain/desktop/linux/tileDigest.ts"
import { allowingRule } from "../../src/domain/desktop/windowRules.ts"
import { configuredRoutes } from "../../src/layers/desktop/routes.ts"

describe("the program that a rule sees", () => {
  it.for([
    ["/usr/bin/mousepad", "mousepad a.txt", "/usr/bin/mousepad"],
    ["/usr/bin/mousepad (deleted)", "mousepad", "/usr/bin/mousepad"],
    ["/usr/bin/python3.13", "python3 -u -W ignore /usr/bin/meld a b", "/usr/bin/meld"],
    ["/usr/bin/wish8.6", "wish -encoding utf-8 form.tcl", "/home/ann/form.tcl"],
    ["/usr/bin/python3.13", "python3 ./tool.py", "/home/ann/tool.py"],
    ["/usr/lib/jvm/bin/java", "java -Xmx1g -cp lib.jar -jar /opt/jd.jar", "/opt/jd.jar"],
    ["/usr/bin/python3.13", "python3 -c /usr/bin/meld", null],
    ["/usr/bin/python3.13", "python3", null],
    ["", "", null],
  ])("of %s as `%s` is %s", ([executable, argv, program]) => {
    expect(programOf(executable, argv.split(" "), "/home/ann")).toBe(program)
  })

  it.for([
    ["--no-sandbox /usr/lib/notes/app.asar a.md --new", "/usr/lib/notes/app.asar"],
    ["/opt/My App/main.js", "/opt/My App/main.js"],
    ["/usr/lib/notes --new", "/usr/lib/notes"],
    ["/opt/My App", null],
    ["--app=file:///opt/notes.html", null],
  ])("of a shared Electron that has joined its arguments `%s` is %s", ([args, program]) => {
    const electron = "/usr/lib/electron37/electron"
    expect(programOf(electron, [`${electron} ${args}`, ""], "/home/ann")).toBe(program)
  })

  it("must match in its own case on Linux only, where a backslash ends no folder", () => {
    const covers = (executablePath) => allowingRule(["^editor$"], "m", { title: "", executablePath }) !== undefined
    expect(["/bin/editor", "/bin/Editor", "/tmp/x\\editor", "C:\\Editor"].map(covers)).toEqual([
      true,
      false,
      false,
      true,
    ])
  })
})

it("knows the chords that a Linux desktop takes for itself", () => {
  const reaches = (onLinux) => (keys) => reachesShell(Result.getOrThrow(parseChord(keys)), onLinux)
  const chords = ["Ctrl+Alt+T", "Ctrl+Alt+F2", "Alt+F2", "Alt+Space", "Super+E", "Alt+F4", "Alt+F", "Ctrl+S"]
  expect(chords.filter(reaches(true))).toEqual(chords.slice(0, 5))
  expect(chords.filter(reaches(false))).toEqual(["Super+E"])
})

it("has a keysym of its own for every named key", () => {
  expect(new Set(namedKeys.map(([name]) => keysymOf({ name })).filter(Boolean)).size).toBe(namedKeys.length)
})

describe("a menu entry", () => {
  const file = (path, text) => text.split("\n").map((line) => `${path}.desktop:${line}`)
  const entries = menuEntries([
    ...file("/home/ann/apps/gone", "[Desktop Entry]\nName=Gone\nHidden=true \nExec=x"),
    ...file("/usr/apps/gone", "[Desktop Entry]\nName=Gone\nExec=gone"),
    ...file(
      "/usr/apps/calc",
      "\uFEFF[Desktop Entry]\r\nName=Office Calc\r\nName[zh_CN]=表格\r\nExec=office --calc %U\r\n[Desktop Action New]\r\nName=New\r\nExec=other",
    ),
    ...file("/usr/apps/writer", "[Desktop Entry]\nName = Office Writer\nExec=office --writer"),
  ])

  it("is found by id, by its name in any language, or by words of it", () => {
    const ids = (name) => entriesNamed(entries, name).map(({ id }) => id)
    expect(["calc.desktop", "表格", "WRITER", "office", "Gone", "New", "Off"].map(ids)).toEqual([
      ["calc"],
      ["calc"],
      ["writer"],
      ["calc", "writer"],
      [],
      [],
      [],
    ])
    expect(entries[0].exec).toBe("office --calc %U")
  })

  it("takes arguments in place of its field code, and they stay as they are", () => {
    expect(commandOf('"/opt/my app" "a \\"b\\"" 5%% %i %F --end', ["%f $x"])).toEqual([
      "/opt/my app",
      'a "b"',
      "5%",
      "%f $x",
      "--end",
    ])
    expect(commandOf("app %f", [])).toEqual(["app"])
  })
})

describe("the session", () => {
  const process = (pid, env) => Object.entries(env).map(([name, value]) => `/proc/${pid}/environ:${name}=${value}`)

  it("is that of most programs, not a forwarded display, an old one or a sandbox's paths", () => {
    const own = { DISPLAY: ":1", XAUTHORITY: "/run/a" }
    const lines = [
      ...[1, 2, 3, 4].flatMap((pid) => process(pid, { DISPLAY: "localhost:10.0" })),
      ...process(5, { DISPLAY: ":0" }),
      ...process(6, { ...own, XAUTHORITY: "/run/flatpak/X", XDG_CONFIG_HOME: "/sandbox" }),
      ...[7, 8].flatMap((pid) => process(pid, own)),
    ]
    expect(chooseSession(lines)).toEqual(own)
    expect(chooseSession(lines.slice(0, 4))).toBeUndefined()
  })

  it("has its cookies read from a file that is cut anywhere", () => {
    const entry = (...fields) =>
      Buffer.concat([Buffer.of(1, 0), ...fields.flatMap((text) => [Buffer.of(0, text.length), Buffer.from(text)])])
    const whole = Buffer.concat(
      ["0", "1", ""].map((display) => entry("pc", display, "MIT-MAGIC-COOKIE-1", `cookie${display}`)),
    )
    expect(cookiesIn(whole, "1").map(String)).toEqual(["cookie", "cookie1"])
    for (let end = 0; end < whole.length; end++)
      expect(cookiesIn(whole.subarray(0, end), "1").map(String)).not.toContain("cookie0")
  })

  it("of this machine is offered, but takes the default from no configured machine", () => {
    const routes = (hosts, env) => configuredRoutes({ config: { ssh: {}, hosts }, env }, "linux")
    expect(routes({}, {}).names).toEqual([])
    expect(routes({}, { DISPLAY: ":0" }).byDefault.kind).toBe("local")
    const both = routes({ office: { host: "a", user: "b" } }, { WAYLAND_DISPLAY: "wayland-0" })
    expect([both.names, both.byDefault.host.name]).toEqual([["local", "office"], "office"])
  })
})

it("shrinks a picture to the means of its pixels, and writes them as red, green, blue", async () => {
  const pixels = Uint32Array.of(0xff0000, 0x000000, 0x0000ff, 0x0000ff, 0xff0000, 0x000000, 0x0000ff, 0x00ff00)
  const png = Buffer.from(await encodePng(shrink(rasterOf({ width: 4, height: 2, pixels }), 2)))
  expect([...inflateSync(png.subarray(41, -16))]).toEqual([1, 127, 0, 0, 256 - 127, 63, 191])
})

it("writes a picture of many strips, with rows that repeat, pixel for pixel", async () => {
  const [width, height] = [701, 900]
  const colorAt = (index) => Math.imul((index % width) + 1, (Math.floor(index / width / 7) + 1) * 2654435761) >>> 8
  const colors = Uint32Array.from({ length: width * height }, (_, index) => colorAt(index))
  const pixels = colors.map((color) => color | 0xff000000)
  const read = decodePng(await encodePng(rasterOf({ width, height, pixels })))
  expect(read.pixels.findIndex((color, index) => color !== colors[index])).toBe(-1)
})

it.for([90, 70, 40])(
  "gives a picture that shares rows with the last as it gives a new one, at %i pixels",
  async (side) => {
    const pixels = Uint32Array.from({ length: 90 * 80 }, (_, index) => Math.imul(index, 2654435761) >>> 8)
    let { rows } = rasterOf({ width: 90, height: 80, pixels })
    const pngAt = async (rows) => Buffer.from(await encodePng(shrink({ width: 90, rows }, side))).toString("base64")
    for (const y of [0, 1, 31, 32, 33, 79]) {
      const before = await pngAt(rows)
      rows = rows.with(y, new Uint32Array(90))
      expect(await pngAt(rows)).not.toBe(before)
      expect(await pngAt(rows)).toBe(await pngAt(rows.map((row) => row.slice())))
    }
  },
)

/** Runs of three colours, as on a screen. */
const patchy = (width, height) =>
  Uint32Array.from(
    { length: width * height },
    (_, index) => [0xffffff, 0x102030, 0xf08001][(Math.imul(index >> (index % 7 ? 4 : 0), 2654435761) >>> 9) % 3],
  )

it.for([97, 75, 50, 13])("shrinks runs of colour to the plain means, at %i pixels", (side) => {
  const whole = rasterOf({ width: 100, height: 100, pixels: patchy(100, 100) })
  const span = (part) => [part, part + 1].map((edge) => Math.round((edge * 100) / side))
  const meanAt = (x, y) => {
    const block = whole.rows.slice(...span(y)).flatMap((row) => [...row.subarray(...span(x))])
    const channel = (shift) => (block.reduce((sum, pixel) => sum + ((pixel >> shift) & 255), 0) / block.length) << shift
    return channel(16) | channel(8) | channel(0)
  }
  const range = [...Array(side).keys()]
  expect(shrink(whole, side).rows.map((row) => [...row])).toEqual(range.map((y) => range.map((x) => meanAt(x, y))))
})

it("tells by a picture's digest of any pixel that changed near a point, and of none far from it", () => {
  const [width, height, corner] = [150, 110, { x: 7, y: 3 }]
  const digest = digestOf(rasterOf({ width, height, pixels: patchy(width, height) }), corner)
  const passes = (at, changed) => {
    const pixels = patchy(width, height).map((pixel) => pixel | 0xff000000)
    pixels[changed.y * width + changed.x] ^= 1
    const tiles = tilesAt(digest, { x: at.x + corner.x - 16, y: at.y + corner.y - 16, width: 33, height: 33 })
    const { x, y, ...size } = tiles.rect
    return tiles.areStill(crop(rasterOf({ width, height, pixels }), { x: x - corner.x, y: y - corner.y, ...size }))
  }
  for (const [at, near, far] of [
    [
      { x: 0, y: 0 },
      { x: 16, y: 16 },
      { x: 32, y: 0 },
    ],
    [
      { x: 80, y: 48 },
      { x: 96, y: 64 },
      { x: 63, y: 48 },
    ],
    [
      { x: 149, y: 109 },
      { x: 133, y: 93 },
      { x: 149, y: 63 },
    ],
  ])
    expect([passes(at, at), passes(at, near), passes(at, far)]).toEqual([false, false, true])
  for (const other of [digest, ""]) expect(tilesAt(other, { x: 150, y: 0, width: 33, height: 33 })).toBeUndefined()
})

it("reads no picture from a PNG that is cut short", async () => {
  const png = await encodePng(rasterOf({ width: 20, height: 9, pixels: patchy(20, 9) }))
  for (let end = 0; end < png.length - 16; end++) expect(decodePng(png.subarray(0, end))).toBeUndefined()
})

it("reads each of PNG's five filters", () => {
  // Two grey pixels a row. Each filter's guess plus the byte gives the level.
  const rows = [
    [0, 10, 20],
    [1, 30, 10],
    [2, 5, 5],
    [3, 33, 13],
    [4, 20, 10],
  ]
  const data = rows.flatMap(([filter, ...greys]) => [filter, ...greys.flatMap((grey) => [grey, grey, grey])])
  const { pixels } = decodePng(pngOf(deflateSync(Uint8Array.from(data)), 2, 5))
  expect([...pixels].map((pixel) => pixel / 0x10101)).toEqual([10, 20, 30, 40, 35, 45, 50, 60, 70, 80])
})

// A wrong id or a method out of place would crash on Windows. These check the helper's declarations against two things
// that this project did not write: MinGW's headers, and Wine's own client.
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { projectRoot } from "../../../scripts/lib/paths.mjs"
import { debianTree } from "../../../scripts/rig/components.ts"
import { wineUiaEnv } from "../../../scripts/rig/uia/requests.ts"
import { launchWpfSample, runWindows, toWindowsPath, watchUiaRequests } from "../support/index.ts"

const includes = join(await debianTree(), "usr/share/mingw-w64/include")
const header = ["client", "core"].map((part) => readFileSync(join(includes, `uiautomation${part}.h`), "utf8")).join("")
const inHelper = (name) => readFileSync(join(projectRoot, "helper/uia", name), "utf8")
const declarations = inHelper("UiaInterfaces.cs") + inHelper("UiaPatterns.cs")

const marshalledAs = {
  PROPERTYID: "UiaProperty",
  PATTERNID: "UiaPattern",
  VARIANT: "object",
  UIA_HWND: "IntPtr",
  POINT: "Spot",
  WINBOOL: "int",
  DWORD: "int",
  LONG: "int",
  PropertyConditionFlags: "int",
  BSTR: "BStr string",
  IUnknown: "IUnknown object",
}

/** `IUIAutomationElement **found` is `out IUIAutomationElement`. */
const fromC = (parameter) => {
  const [, type, stars] = /(\w+) (\**)\w+$/.exec(parameter)
  return `${stars.length > (type.startsWith("IU") ? 1 : 0) ? "out " : ""}${marshalledAs[type] ?? type}`
}

const methodsInHeader = (name) => {
  const [, id, base, body] = new RegExp(`"([\\w-]+)"\\)\\n${name} : public (\\w+)\\n\\{(.*?)\\n\\};`, "s").exec(header)
  const own = [...body.matchAll(/STDMETHODCALLTYPE (\w+)\((.*?)\) = 0/gs)].map(([, method, parameters]) => ({
    method,
    parameters: parameters.split(",").filter((parameter) => parameter.trim()),
  }))
  return { id, methods: [...(base === "IUnknown" ? [] : methodsInHeader(base).methods), ...own] }
}

/** The CLR passes a method's result as its last parameter, unless the signature is preserved. */
const fromCSharp = (declaration) => {
  const plain = declaration.replace(/\[(?:return: )?MarshalAs\(UnmanagedType\.(\w+)\)\]/g, "$1").replace(/\s+/g, " ")
  const [, result, method, parameters] = /^ ?(.*) (\w+)\((.*)\)$/.exec(plain)
  const types = parameters.split(", ").flatMap((parameter) => (parameter ? parameter.replace(/ \w+$/, "") : []))
  return `${method}(${[...types, ...(/^void|PreserveSig/.test(result) ? [] : [`out ${result}`])]})`
}

/** Each interface of the source, beside what the header makes of it. */
const compare = (source) =>
  [
    ...source.matchAll(/Guid\("([\w-]+)"\), InterfaceType\(\w+\.InterfaceIsIUnknown\)\]\s+interface (\w+) \{(.*?)\}/gs),
  ].map(([, id, name, body]) => {
    const ours = body.split(";").slice(0, -1).map(fromCSharp)
    const real = methodsInHeader(name)
    const theirs = real.methods
      .slice(0, ours.length)
      .map(({ method, parameters }, index) =>
        ours[index].startsWith("_") ? `_${method}()` : `${method}(${parameters.map(fromC)})`,
      )
    return { ours: [name, id, ...ours], theirs: [name, real.id, ...theirs] }
  })

it("declares each interface with the header's id, order of methods and parameters", () => {
  const interfaces = compare(declarations)
  expect(interfaces).toHaveLength(declarations.match(/^\s*interface /gm).length)
  for (const { ours, theirs } of interfaces) expect(ours).toEqual(theirs)
  const classId = /DEFINE_GUID\(CLSID_CUIAutomation8, (.*)\)/.exec(header)[1].replace(/0x|[, ]/g, "")
  expect(/"(.*)"\)\]\s+class CUIAutomation8/.exec(declarations)[1].replaceAll("-", "")).toBe(classId)
})

it.for([
  ["void _GetRuntimeId();", ""],
  ["void SetValue(double value)", "void SetValue(int value)"],
  ["[MarshalAs(UnmanagedType.BStr)] string value", "string value"],
  ["fb377fbe", "fb377fbf"],
])("would notice a change to %s", ([right, wrong]) => {
  const interfaces = compare(declarations.replace(right, wrong))
  expect(interfaces.map(({ ours }) => ours)).not.toEqual(interfaces.map(({ theirs }) => theirs))
})

it("gives each property, pattern, control type and constant the header's number", () => {
  const enums = [...inHelper("UiaIds.cs").matchAll(/enum (\w+) \{(.*?)\}/gs)]
  expect(enums).toHaveLength(8)
  for (const [, type, body] of enums) {
    let value = -1
    for (const [, member, given] of body.matchAll(/(\w+)(?: = (\d+))?/g)) {
      value = given ? Number(given) : value + 1
      const name = type.startsWith("Uia") ? `UIA_${member}${type.slice(3)}Id` : `${type}_${member}`
      expect(Number(new RegExp(`\\b${name} (?:\\(|= )(\\w+)`).exec(header)?.[1]), name).toBe(value)
    }
  }
})

it("works against Wine's own client, in the calls that it has", async () => {
  await using app = await launchWpfSample({ xaml: join(import.meta.dirname, "apps/plain.xaml"), env: wineUiaEnv })
  const requests = watchUiaRequests(app.pid)
  const script = toWindowsPath(join(import.meta.dirname, "apps/winesClient.ps1"))
  const folder = toWindowsPath(join(projectRoot, "helper/uia"))
  const command = ["powershell.exe", "-NoProfile", "-MTA", "-File", script, folder, `${app.windowId}`]
  const { stderr, stdout } = await runWindows(command, { env: wineUiaEnv })
  expect([stderr, ...stdout.trim().split("\r\n")]).toEqual([
    "",
    `u42.${app.windowId} Window ${app.title}`,
    "first: Go",
    "all: Go",
    "controls: Go",
    "others: .",
    // A call that drops out of this list has come to Wine, and belongs in the lines above.
    "lacks: put_AutoSetFocus put_ConnectionTimeout put_TransactionTimeout ElementFromPoint get_RawViewWalker CreateAndCondition CreatePropertyConditionEx SetFocus GetCurrentPattern GetCachedChildren",
  ])
  expect(requests()).toEqual([])
})

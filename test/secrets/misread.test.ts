// Secrets in text from a picture. The faults are those that the real recogniser makes; bench/pictures/ runs that.
import { expect, it, onTestFinished } from "vitest"
import { secretsInPicture } from "../../src/domain/desktop/ocr/secrets.ts"
import { forgetSecrets, holdSecrets } from "../../src/domain/secrets/held.ts"
import { withMarkers } from "../../src/domain/secrets/redact.ts"
import { dice } from "../support/dice.ts"
import { plantedSecrets } from "./planted.ts"

const shown = (page) => withMarkers(page, secretsInPicture(page), {})

it.for([
  ["now ghp-rmrcrzL oXY0L LgyqTb TQ2OD3BN3kFL uwyATa is set", "now [redacted] is set"],
  ["now npm_8wY\n0h5C9p2xv5ACSTFYvYqI0WxLMEZCC68tD\nDone", "now [redacted]\nDone"],
  ["sk-d2c9051 10b28d7fd992a8O785f7316d9", "[redacted]"],
  ["DB _PASS=nodlkhpbjex", "DB _PASS=[redacted]"],
  ["set SMTP_PASSNORD=cdebhqg", "set SMTP_PASSNORD=[redacted]"],
  ["SECRET_KEY=QcmoriN48I aPF", "SECRET_KEY=[redacted]"],
  ["pasword=aybzfjppqfj", "pasword=[redacted]"],
  ["DB PASS=mfeaistlhud", "DB PASS=[redacted]"],
  ["I password I qYXQOUR4Jgwrd", "I password [redacted]"],
  ["postgres+//ann+drrmwEN4oGfir@db/app", "postgres+//[redacted]@db/app"],
  ["postgres : / /ann :tulip77@db", "postgres : / /ann :[redacted]@db"],
  ['os . environ[ "API_KEY" ] = "lruHUns4mXJLK"', 'os . environ[ "API_KEY" ] = "[redacted]"'],
  ['<add key= "ApiKey " value=" rwwpSUR4B380z" />', '<add key= "ApiKey " value=" [redacted]" />'],
  ["postg res : //ann : d r rmwEN4oGfi r@db/app", "postg res : //ann : [redacted]@db/app"],
  ["auth=( ' ann' 、 ' eanZEtg4yUBX3 ' )", "auth=( ' ann' 、 ' [redacted] ' )"],
])("hides the secret in %j", ([page, expected]) => expect(shown(page)).toBe(expected))

it("hides a held value that is misread and wraps", () => {
  holdSecrets(["correct-horse-battery-staple"])
  onTestFinished(forgetSecrets)
  expect(shown("It is correct-h0rse-bat\ntery-stapIe today")).toBe("It is [redacted] today")
})

it("hides 97 in 100 tokens that have a letter misread, a stray space and a line break", () => {
  const { below } = dice(16)
  const tokens = [1, 2, 3, 4, 5, 6]
    .flatMap((seed) => plantedSecrets(seed))
    .filter(({ text, secret }) => secret.length >= 32 && /^[!-~]+$/.test(text))
  const leaks = tokens.filter(({ text, secret }) => {
    const letters = [...text]
    letters[below(letters.length)] = "l"
    for (const gap of " \n") letters.splice(below(letters.length), 0, gap)
    const rest = shown(letters.join("")).replace(/\s/g, "")
    return Array.from({ length: secret.length - 11 }, (_, at) => secret.slice(at, at + 12)).some((part) =>
      rest.includes(part),
    )
  })
  expect(tokens.length).toBeGreaterThan(150)
  expect(leaks.length).toBeLessThan(0.03 * tokens.length)
})

it("hides every form of secret when its signs have stray spaces round them", () => {
  const { below } = dice(17)
  const planted = [7, 8, 9].flatMap((seed) => plantedSecrets(seed)).filter(({ text }) => /^[ -~]+$/.test(text))
  const spaced = (sign) => [sign, ` ${sign}`, `${sign} `, ` ${sign} `][below(4)]
  const pages = planted.map(({ text }) => shown(text.replace(/[^\w ]/g, spaced).replace(/ +/g, " ")))
  expect(planted.length).toBeGreaterThan(350)
  expect(pages.filter((page, at) => page.includes(planted[at].secret.slice(-8)))).toEqual([])
})

it.for([
  "Show password\nKey bindings: IDLE Classic Windows, macOS, IPv6, OAuth2",
  "Login failed in XMLHttpRequest.onReadyStateChange\nhttps://example.com/docs/GettingStarted2024",
  "c0m mit b5al 0fd49eb05el affb2e4b5590b60ac3770la03",
  "sha256 : 0cc129510715176403f6e18850d6ee05a900fa866822cc08leed075b8d3e4a57",
  "{B46361F1-8214-4EA0-8F46-44B 04EBD7C32}\nid 9a6799d9- b65e - 42c8 - a020 - e46303ec 4bab",
  "C: \\Users\\Ann\\AppData\\Local \\Temp\\Report2024Q3 . xlsx",
  "0rder 0RD-2024-0098172-EU shipped, tracking 1Z999AA10123456784, ref PO-7K2X9QW4ZJ8V",
  "getElementsByTagNameNS XMLHttpRequestUpload npm_package_json_version",
  "ASIA PACIFIC REGIONAL OFFICE\nThe password is required",
])("leaves %j", (page) => expect(shown(page)).toBe(page))

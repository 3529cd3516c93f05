import { expect, it } from "@effect/vitest"
import { Effect, Layer, Redacted } from "effect"
import { withoutSecrets } from "../../src/domain/fleet/agent/command.ts"
import { redact } from "../../src/domain/secrets/redact.ts"
import { SettingsLive } from "../../src/layers/SettingsLive.ts"
import { CredentialStore, NamedSecrets } from "../../src/services/NamedSecrets.ts"

const mail = { env: "MAIL_LOGIN", hosts: ["office"], programs: ["mail"] }
const there = { host: "office", program: "C:\\Apps\\Mail.exe" }
const use = (
  name,
  destination,
  { secrets = { mail }, env = { MAIL_LOGIN: "plum-kettle-41" }, store = Layer.empty } = {},
) =>
  NamedSecrets.use((named) => named.use(name, destination)).pipe(
    Effect.provide(Layer.provide(SettingsLive({ secrets }, env), store)),
  )

it.effect("gives a named secret to its program on its machine, for a password field and after a question", () =>
  Effect.map(use("mail", there), ({ value, ...rules }) =>
    expect([Redacted.value(value), rules]).toEqual(["plum-kettle-41", { anyField: false, ask: true }]),
  ),
)

it.effect.each([
  ["constructor", there, "It has: mail"],
  ["mail", { ...there, host: "office2" }, "only for the machines office"],
  ["mail", { ...there, host: null }, "only for the machines office"],
  ["mail", { ...there, program: "C:\\mail\\hotmail.exe" }, "only for the programs mail"],
  ["mail", { ...there, program: null }, "only for the programs mail"],
])("refuses %j", ([name, destination, why]) =>
  Effect.map(Effect.flip(use(name, destination)), (error) => expect(error.message).toContain(why)),
)

it.effect("takes a credential from the store, and says what to do where there is none", () =>
  Effect.gen(function* () {
    const secrets = { mail: { credential: "MAIL", hosts: mail.hosts, programs: mail.programs } }
    const store = Layer.succeed(CredentialStore, (name) => Effect.succeed(`stored-under-${name}`))
    expect(Redacted.value((yield* use("mail", there, { secrets, store })).value)).toBe("stored-under-MAIL")
    expect((yield* Effect.flip(use("mail", there, { secrets }))).message).toContain("Give it `env` instead")
    expect((yield* Effect.flip(use("mail", there, { env: {} }))).message).toContain("set the variable MAIL_LOGIN")
  }),
)

it.effect("hides the secrets of the config and the environment, and no ordinary value", () =>
  Effect.gen(function* () {
    const config = {
      hosts: { a: { password: "heron-anvil-77" } },
      fleet: { operatorToken: "lark-socket-12" },
      secrets: { mail },
    }
    const env = {
      MAIL_LOGIN: "fig-lantern-58",
      MODEL_API_KEY: "otter-prism-90",
      DATABASE: "pg://ann:wren-copper-33@db",
      AUTH_MODE: "client_credentials",
      KEY_NAME: "my-project",
      SSH_AUTH_SOCK: "/tmp/ssh-Xk3/agent.12",
    }
    yield* Effect.provide(Effect.void, SettingsLive(config, env))
    expect(redact("heron-anvil-77 lark-socket-12 fig-lantern-58 otter-prism-90 wren-copper-33")).toBe(
      Array(5).fill("[redacted]").join(" "),
    )
    expect(redact("client_credentials my-project /tmp/ssh-Xk3/agent.12")).not.toContain("[redacted]")
  }),
)

it.each([
  ["NPM_TOKEN", "a", true],
  ["MYSQL_PWD", "a", true],
  ["DATABASE", "pg://ann:hunter2@db", true],
  ["HTTPS_PROXY", "http://ann:hunter2@proxy", false],
  ["TOKENIZERS_PARALLELISM", "1", false],
  ["PWD", "/work", false],
])("keeps %s=%s from a program: %s", (name, value, expected) =>
  expect(name in withoutSecrets({ [name]: value }, [])).toBe(!expected),
)

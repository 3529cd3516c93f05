// Tests a program against connections that fail, with no Windows machine and no Vimina.exe.
//   node --test connections.test.ts
import assert from "node:assert/strict"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { after, test } from "node:test"
import { FarhandLive, LoginRefused, viminaClickLabel, viminaScan } from "dsh-farhand/effect"
import { fakeSsh, fakeViminaProcess, scriptedApproval } from "dsh-farhand/testing"
import { Effect, Layer } from "effect"
import { fillForm } from "./fill-form.ts"

// The live Layers keep an audit log, which should not be the user's own.
const home = (process.env.FARHAND_HOME = mkdtempSync(join(tmpdir(), "example-")))
after(() => rmSync(home, { recursive: true }))

const Farhand = FarhandLive({ ssh: { host: "office", user: "ann" } }).pipe(
  Layer.provideMerge(scriptedApproval(true).layer),
)

const signUp = (onClick: () => void) => ({
  title: "Sign up",
  controls: [
    { controlType: "Edit", name: "Name", value: "" },
    { controlType: "Button", name: "Submit", onClick },
  ],
})

test("passes a refused login on, and does not try again", async () => {
  const ssh = fakeSsh()
  ssh.failNext(new LoginRefused({ host: "office", tried: ["the password"] }))
  const filling = Effect.provide(fillForm("Sign up", "Ada"), Layer.provide(Farhand, ssh.layer))
  await assert.rejects(Effect.runPromise(filling), { _tag: "LoginRefused" })
  assert.equal(ssh.logins.length, 1)
})

test("submits once though the link is cut during the click", async () => {
  let submitted = 0
  const ssh = fakeSsh({ windows: [signUp(() => (submitted++, ssh.disconnect()))] })
  await Effect.runPromise(Effect.provide(fillForm("Sign up", "Ada"), Layer.provide(Farhand, ssh.layer)))
  assert.deepEqual([submitted, ssh.logins.length, ssh.machine.control("Name").value], [1, 2, "Ada"])
})

test("goes on after Vimina.exe has crashed", async () => {
  let submitted = 0
  const vimina = fakeViminaProcess({ windows: [signUp(() => submitted++)] })
  vimina.failNext("scanByTitle", "crash")
  const submit = viminaScan
    .run({ title: "Sign up" })
    .pipe(
      Effect.retry({ times: 1, while: (error) => error._tag === "ViminaLost" }),
      Effect.andThen(viminaClickLabel.run({ label: "Submit" })),
    )
  await Effect.runPromise(Effect.provide(submit, Layer.provide(Farhand, vimina.layer)))
  assert.deepEqual([submitted, vimina.starts()], [1, 2])
})

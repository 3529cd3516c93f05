// Tests the program of fill-form.ts with no Windows machine, by swapping its Layers.
//   node --test fill-form.test.ts
import assert from "node:assert/strict"
import { test } from "node:test"
import { fakeFarhand, type FakeFarhandOptions } from "dsh-farhand/testing"
import { Effect } from "effect"
import { fillForm } from "./fill-form.ts"

const signUpForm = (answer: FakeFarhandOptions["answer"] = true) => {
  const submitted: Array<string | undefined> = []
  const farhand = fakeFarhand({
    answer,
    windows: [
      {
        title: "Sign up",
        controls: [
          { controlType: "Edit", name: "Name", value: "" },
          {
            controlType: "Button",
            name: "Submit",
            onClick: ({ machine }) => submitted.push(machine.control("Name").value),
          },
        ],
      },
    ],
  })
  return { ...farhand, submitted, fill: Effect.provide(fillForm("Sign up", "Ada"), farhand.layer) }
}

test("submits once when the button is rebuilt while the person decides", async () => {
  const form = signUpForm(() => {
    const controls = form.machine.windows[0]?.controls ?? []
    if (form.asked.length === 2) controls.push({ controlType: "Button", ...controls.pop() })
    return true
  })
  await Effect.runPromise(form.fill)
  assert.deepEqual(form.submitted, ["Ada"])
  assert.ok(form.records.some((record) => record.error === "STALE_TREE"))
})

test("does nothing after a no", async () => {
  const form = signUpForm(false)
  await assert.rejects(Effect.runPromise(form.fill), { _tag: "ApprovalDenied" })
  assert.deepEqual(form.machine.received, [])
})

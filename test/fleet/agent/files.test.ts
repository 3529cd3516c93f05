import { existsSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { cloneRepository, writeFiles } from "../../support/repositories.ts"
import { node, textOf, world } from "./support.ts"

/** Like `make`, it builds only what is not there. */
const BUILD = node(`fs.mkdirSync("ignored", { recursive: true })
  if (!fs.existsSync("ignored/app")) fs.writeFileSync("ignored/app", process.env.W2M_MACHINE_NAME)`)

it("compares the files that a build found up to date, and takes no old file for a result", async () => {
  const { fleet, project, origin, folder } = await world()
  await fleet.agent({ project, name: "one" })
  await fleet.agent({ project: cloneRepository(origin, join(folder, "second")), name: "two" })
  for (const _ of ["cold", "warm"]) {
    expect((await fleet.run(BUILD, { artifacts: ["ignored/**"] })).verdict).toBe("divergent")
  }
  expect(await fleet.run(node("1"), { artifacts: ["ignored/**", "dsit/**"], junit: ["*.xml"] })).toMatchObject({
    unmatched: { artifacts: ["ignored/**", "dsit/**"], junit: ["*.xml"] },
  })
})

it("compares dot files and links among the artifacts, and sends no credentials that only a wildcard reached", async () => {
  const { fleet, project, origin, folder } = await world()
  await fleet.agent({ project, name: "one" })
  await fleet.agent({ project: cloneRepository(origin, join(folder, "second")), name: "two" })
  const building = (more, artifacts = ["ignored/**"]) =>
    fleet.run(
      node(`const who = process.env.W2M_MACHINE_NAME; fs.rmSync("ignored", { recursive: true, force: true })
        fs.mkdirSync("ignored/.vite", { recursive: true }); fs.writeFileSync("ignored/app", "1"); ${more}`),
      { artifacts },
    )
  const linking = (target) => `fs.symlinkSync(${target}, "ignored/l", "junction")`
  expect((await building(`fs.writeFileSync("ignored/.vite/manifest.json", who)`)).verdict).toBe("divergent")
  expect((await building(linking(`"/nowhere-" + who`))).verdict).toBe("divergent")
  expect((await building(linking(`path.resolve("ignored/.vite")`))).verdict).toBe("consistent")
  for (const [glob, stored] of [
    ["ignored/*", false],
    ["ignored/.env", true],
  ]) {
    const { verdict, envelopes } = await building(`fs.writeFileSync("ignored/.env", who)`, [glob])
    expect([verdict, Object.values(envelopes)[0].artifacts[0]]).toMatchObject([
      "divergent",
      { path: "ignored/.env", stored },
    ])
  }
})

it("takes turns with another agent in the same checkout, and leaves its artifacts to that one", async () => {
  const { fleet, project } = await world()
  await fleet.agent({ project, name: "one" })
  await fleet.agent({ project: join(project, "pkg", ".."), name: "two" })
  const alone = node(`fs.mkdirSync("ignored"); setTimeout(() => fs.rmdirSync("ignored"), 700)`)
  expect((await fleet.run(alone)).verdict).toBe("consistent")

  const { verdict, envelopes } = await fleet.run(BUILD, { artifacts: ["ignored/**"] })
  expect([verdict, ...envelopes.map((one) => one.refusal_reason ?? one.status).toSorted()]).toEqual([
    "partial",
    "CHECKOUT_IN_USE",
    "ok",
  ])
})

it("deletes nothing of the user's from a --state folder that is theirs", async () => {
  const { fleet, project, folder } = await world()
  const state = join(folder, "data")
  const own = { "spool/mail.sent": "a", "spool/draft.tmp": "b", "spool/list.json": "{}", lock: "c" }
  writeFiles(state, own)
  await fleet.agent({ project, state })
  expect((await fleet.run(node("1"))).verdict).toBe("consistent")
  for (const [name, text] of Object.entries(own)) expect(textOf(join(state, name))).toBe(text)
  expect([readdirSync(join(state, "spool")).length, existsSync(join(state, ".gitignore"))]).toEqual([3, false])
})

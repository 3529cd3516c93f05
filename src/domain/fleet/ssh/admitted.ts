import { posix } from "node:path"
import * as Schema from "effect/Schema"
import { sha256 } from "../../sha256.ts"
import { stepsOf } from "../setup.ts"
import { Sha256, Strings } from "../wire/basics.ts"
import { commandHash } from "../wire/hashes.ts"
import type { Offer, Task } from "../wire/task.ts"

/** All that an agent which was started for one run lets run. */
export const Admitted = Schema.Struct({
  /** Of the command, its folder, its variables and its setup steps. */
  digest: Sha256,
  /** For the allow-list, which finds each program's file. */
  programs: Strings,
})
export type Admitted = typeof Admitted.Type

type Work = Pick<Task | Offer, "command_argv" | "cwd_rel" | "env" | "sync">

const digestOf = ({ command_argv, cwd_rel, env, sync }: Work) =>
  sha256(JSON.stringify([commandHash(command_argv, cwd_rel, env), stepsOf(sync?.setup)]))

/** An entry's path starts at the project, and a command's at its own folder. */
const fromProject = (program: string, cwd: string) =>
  /^(?![\\/]|[a-z]:).*[\\/]/is.test(program) ? `./${posix.join(cwd, program)}` : program

export const admittedBy = (work: Work): Admitted => ({
  digest: digestOf(work),
  programs: [work.command_argv, ...stepsOf(work.sync?.setup)].map(([program = ""]) =>
    fromProject(program, work.cwd_rel),
  ),
})

export const isAdmitted = ({ digest }: Admitted, offer: Work): boolean =>
  offer.sync !== undefined && digestOf(offer) === digest

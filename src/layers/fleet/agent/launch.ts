import type { Job, Worker } from "./Worker.ts"

export { CANCELLED_EARLY } from "../../../domain/fleet/agent/envelope.ts"

export const launch = (worker: Worker, job: Job, argv: ReadonlyArray<string>, project: string, cwd: string) =>
  worker.commands.run(job, argv, { project, cwd })

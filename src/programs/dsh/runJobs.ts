/** Makes a fleet run that outlasts its call a background job of DSH, so that the model is told when it ends. */
import type { Context } from "@deepseek-ai/cordis"
import type { Agent } from "@deepseek-ai/dsh-agent"
import { renderOutcome, type RunOutcome } from "../../tools/fleet/run/outcome.ts"

interface Ending {
  readonly status: "completed" | "killed" | "failed"
  readonly detail?: string
  readonly output?: string
}

interface Jobs {
  start(job: {
    kind: string
    label: string
    owner: Agent
    run: () => { cancel: () => void; done: Promise<Ending> }
  }): string
  wait(id: string, timeoutMs: number, caller: Agent, signal: AbortSignal): Promise<unknown>
}

/** One `w2m_wait`, as the conversation's own call would be. */
type Wait = (signal: AbortSignal) => Promise<RunOutcome>

const LONGEST_CALL_MS = 3_600_000

const endingOf = (outcome: RunOutcome): Ending => ({
  status: outcome.ok ? "completed" : "failed",
  detail: outcome.complete ? outcome.state : "the relay is away",
  output: renderOutcome(outcome),
})

export const makeRunJobs = (ctx: Context) => {
  const open = new Map<string, { readonly id: string; readonly owner: Agent; readonly end: (ending: Ending) => void }>()

  /** Ending the job only stops the watch: DSH ends every job when it exits, and a run outlives that. */
  const watch = (taskId: string, owner: Agent, wait: Wait) => {
    const stop = new AbortController()
    const { promise: done, resolve } = Promise.withResolvers<Ending>()
    const end = (ending: Ending) => {
      open.delete(taskId)
      stop.abort()
      resolve(ending)
    }
    const follow = async () => {
      let outcome = await wait(stop.signal)
      while (!outcome.complete && outcome.last_error === undefined) outcome = await wait(stop.signal)
      return endingOf(outcome)
    }
    const run = () => {
      void follow().then(end, (error) => end({ status: "failed", output: String(error) }))
      return { cancel: () => end({ status: "killed", detail: "the run goes on; w2m_cancel stops it" }), done }
    }
    try {
      const id = (ctx.get("jobs") as Jobs).start({ kind: "fleet", label: `Fleet run ${taskId}`, owner, run })
      open.set(taskId, { id, owner, end })
      return id
    } catch {
      // Some profiles have no jobs, and an agent may have ten at most. The result then points to `w2m_wait`.
      return undefined
    }
  }

  return {
    /** For the result of `w2m_run`. */
    started: (outcome: RunOutcome, owner: Agent | undefined, wait: Wait): RunOutcome => {
      const id = owner && !outcome.complete && outcome.task_id !== "" ? watch(outcome.task_id, owner, wait) : undefined
      if (id === undefined) return outcome
      return { ...outcome, hint: `The background job ${id} reports when the run ends. ${outcome.hint ?? ""}` }
    },
    /** For a call of `w2m_wait`. A verdict that the model gets from that call is not announced again. */
    waiting: async (taskId: string, call: () => Promise<RunOutcome>): Promise<RunOutcome> => {
      const job = open.get(taskId)
      if (job === undefined) return call()
      const leave = new AbortController()
      const settled = (ctx.get("jobs") as Jobs).wait(job.id, LONGEST_CALL_MS, job.owner, leave.signal).catch(() => {})
      try {
        const outcome = await call()
        if (outcome.complete) await (job.end(endingOf(outcome)), settled)
        return outcome
      } finally {
        leave.abort()
      }
    },
  }
}

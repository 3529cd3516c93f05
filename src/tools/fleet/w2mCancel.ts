import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { listed, shownArgv } from "../../domain/fleet/wording.ts"
import { RelayClient } from "../../services/fleet/RelayClient.ts"
import { changingTool } from "../Tool.ts"
import { TaskId } from "./run/outcome.ts"

export const w2mCancel = changingTool({
  name: "w2m_cancel",
  description: "Stop a run: each machine kills the command and all that it started.",
  input: Schema.Struct({ task_id: TaskId }),
  output: Schema.Struct({ ok: Schema.Boolean, task_id: Schema.String, cancelled: Schema.Boolean, note: Schema.String }),
  render: ({ note }) => note,
  audit: ({ task_id, cancelled }) => ({ task_id, cancelled }),
  plan: Effect.fnUntraced(function* ({ task_id }) {
    const relay = yield* RelayClient
    const { status, machines, command_argv } = yield* relay.report(task_id)
    const result = (cancelled: boolean) => ({
      ok: true,
      task_id,
      cancelled,
      note: cancelled
        ? `The machines were told to stop run ${task_id}. Its verdict comes when they have.`
        : `Run ${task_id} had already ended, so nothing was stopped.`,
    })
    if (status !== "pending") return { change: undefined, run: Effect.succeed(result(false)) }
    const machine = listed([...new Set(machines.map(({ machine_name }) => machine_name))], Infinity)
    return {
      change: { machine, act: `stop run ${task_id} of \`${shownArgv(command_argv)}\`` },
      run: Effect.map(relay.cancel(task_id), result),
    }
  }),
})

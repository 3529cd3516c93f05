/** What the Vimina tools share: no key left down after a change that failed. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import type * as Schema from "effect/Schema"
import { type FarhandError, InvalidInput } from "../../domain/errors.ts"
import type { Action } from "../../domain/vimina/Action.ts"
import { renderDone } from "../../domain/vimina/rendering.ts"
import { Done } from "../../domain/vimina/results.ts"
import { type On, type Prepared, Vimina } from "../../services/vimina/Vimina.ts"
import { type Declaration, changingTool } from "../Tool.ts"

type Codec = Schema.Codec<unknown, unknown>

export const viminaChangingTool = <I extends Codec, O extends Codec, E1 extends FarhandError, E2 extends FarhandError>(
  declaration: Declaration<I, O> & {
    readonly prepare: (vimina: Vimina["Service"], input: I["Type"]) => Effect.Effect<Prepared<O["Type"], E2>, E1>
  },
) => {
  const tool = changingTool({
    ...declaration,
    plan: (input) => Vimina.use((vimina) => declaration.prepare(vimina, input)),
  })
  // Round the whole pipeline, because a refused keyUp must not leave its key down either.
  return {
    ...tool,
    run: (input: I["Encoded"]) => Effect.onError(tool.run(input), () => Vimina.use((vimina) => vimina.releaseHeld)),
  }
}

/** A tool that performs one action. `action` fails with what is wrong in the input. */
export const actionTool = <I extends Schema.Codec<On, unknown>>(
  declaration: Pick<Declaration<I, typeof Done>, "name" | "description" | "input"> & {
    readonly action: (input: I["Type"]) => Action | Result.Result<Action, string>
  },
) =>
  viminaChangingTool({
    ...declaration,
    output: Done,
    render: renderDone,
    prepare: Effect.fnUntraced(function* (vimina: Vimina["Service"], input: I["Type"]) {
      const given = declaration.action(input)
      const action =
        "kind" in given
          ? given
          : yield* Effect.fromResult(Result.mapError(given, (problem) => new InvalidInput({ problem })))
      return yield* vimina.prepare(input, { ...action, window: action.window?.trim() } as Action)
    }),
  })

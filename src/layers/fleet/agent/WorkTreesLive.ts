import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { AgentMachine } from "../../../services/fleet/agent/AgentMachine.ts"
import { Commands } from "../../../services/fleet/agent/Commands.ts"
import { RelayLink } from "../../../services/fleet/agent/RelayLink.ts"
import { WorkTrees } from "../../../services/fleet/agent/WorkTrees.ts"
import { AnchorVerifier } from "../../../services/fleet/AnchorVerifier.ts"
import { SettingsLive } from "../../SettingsLive.ts"
import { AnchorVerifierGit } from "../git/AnchorVerifierGit.ts"
import { syncTree } from "../git/syncTree.ts"
import { anchorFields, workspaces } from "./workspace.ts"

/** The machine's own git, with its cache in the agent's state folder. */
export const AgentAnchorsLive = Layer.unwrap(
  AgentMachine.useSync(({ ownEnv, state }) =>
    Layer.provide(AnchorVerifierGit, SettingsLive({}, { ...ownEnv, FARHAND_HOME: state })),
  ),
)

export const WorkTreesLive = Layer.effect(
  WorkTrees,
  Effect.gen(function* () {
    const { config, project, state, ownEnv, abilities } = yield* AgentMachine
    const commands = yield* Commands
    const sync = syncTree(state, project, ownEnv, abilities)
    const verifier = yield* AnchorVerifier
    const enter = workspaces({ project, state, sync, commands, link: yield* RelayLink, verifier })
    const haves = Effect.map(sync.haves, (sync_has) => ({ sync_has }))
    return WorkTrees.of({
      enter: Effect.fn("WorkTrees.enter")(function* (job) {
        if (job.offer.sync?.setup) yield* commands.check(job.offer.sync.setup.argv)
        const { setup, ...tree } = yield* enter(job)
        const after = Effect.gen(function* () {
          const anchors = yield* tree.after
          return anchors && { anchors, changed: yield* verifier.changedPaths(tree.project, tree.before, anchors) }
        }).pipe(Effect.orElseSucceed(() => undefined))
        return { ...tree, after, findings: { ...anchorFields(tree.before), ...(setup && { setup }) } }
      }),
      announce: config.acceptSync ? Effect.andThen(sync.survey, haves) : Effect.succeed({}),
      afterRun: (offer) => (offer.sync && config.acceptSync ? haves : Effect.succeed({})),
    })
  }),
)

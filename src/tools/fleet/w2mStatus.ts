import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { NoArguments } from "../../domain/config/fields.ts"
import { counted } from "../../domain/counted.ts"
import { FINGERPRINT_ALGO } from "../../domain/fleet/anchors.ts"
import { wordsOf } from "../../domain/fleet/agent/allowList.ts"
import { NullableString, PROTOCOL_VERSION, Strings } from "../../domain/fleet/wire/basics.ts"
import { Health } from "../../domain/fleet/wire/messages.ts"
import { shownArgv } from "../../domain/fleet/wording.ts"
import { AnchorVerifier } from "../../services/fleet/AnchorVerifier.ts"
import { RelayClient } from "../../services/fleet/RelayClient.ts"
import { Settings } from "../../services/Settings.ts"
import { readingTool } from "../Tool.ts"
import { projectFolder } from "./run/request.ts"

const { Boolean: Flag, Int, NullOr, String: Text, Struct } = Schema

export const w2mStatus = readingTool({
  name: "w2m_status",
  description:
    "Check the fleet's setup: the relay, the token, and this project's commit and working tree. Works unconfigured.",
  input: NoArguments,
  output: Struct({
    ok: Flag,
    /** Whether a run could be sent now. */
    ready: Flag,
    protocol_version: Int,
    identity: Struct({
      machine_id: NullableString,
      machine_name: NullableString,
      device_json: Text,
      device_json_present: Flag,
      paired: Flag,
      device_error: NullableString,
    }),
    relay: Struct({
      configured_url: NullableString,
      probed_url: NullableString,
      reachable: Flag,
      http_status: NullOr(Int),
      protocol_version: NullOr(Int),
      error: NullableString,
      healthz: NullOr(Health),
    }),
    config: Struct({
      rabbitUrl: NullableString,
      stateDir: NullableString,
      projectDir: Text,
      autoStartAgent: Flag,
      allowedCommands: Strings,
      autoApproveCommands: Strings,
      pairingCode_configured: Flag,
    }),
    project: Struct({
      base_commit: NullableString,
      base_tree: NullableString,
      head_commit: NullableString,
      branch: NullableString,
      dirty: NullOr(Flag),
      fingerprint_algo: Text,
      error: NullableString,
    }),
  }),
  render: ({ ready, relay, config, project }) =>
    [
      ready ? "Ready to run." : "Not ready to run.",
      `Relay: ${relay.error ?? `${relay.probed_url}, with ${counted(relay.healthz?.devices ?? 0, "paired machine")}.`}`,
      `Project: ${
        project.error ??
        `${config.projectDir} at ${project.base_commit} (${project.branch ?? "detached"}), ${
          project.dirty ? "with uncommitted changes, which need sync" : "clean"
        }.`
      }`,
      config.allowedCommands.length > 0 && `Allowed: ${config.allowedCommands.join("; ")}`,
      config.autoApproveCommands.length > 0 && `Run without a question: ${config.autoApproveCommands.join("; ")}`,
    ]
      .filter(Boolean)
      .join("\n"),
  read: Effect.fnUntraced(function* () {
    const {
      config: { fleet },
      env,
    } = yield* Settings
    const [relay, verifier, projectDir] = [yield* RelayClient, yield* AnchorVerifier, yield* projectFolder]
    const taking = Effect.match(verifier.take(projectDir), {
      onSuccess: (anchors) => ({ anchors, error: null }),
      onFailure: ({ message }) => ({ anchors: undefined, error: message }),
    })
    const [probe, identity, { anchors, error }] = yield* Effect.all([relay.probe, relay.identity, taking], {
      concurrency: 3,
    })
    // An address that was refused may hold a password.
    const configuredUrl = fleet.rabbitUrl || env.W2M_RABBIT_URL ? probe.url : null
    return {
      ok: true,
      ready: probe.problem === null && error === null && Boolean(probe.health?.devices),
      protocol_version: PROTOCOL_VERSION,
      identity: {
        machine_id: identity.machineId,
        machine_name: identity.machineName,
        device_json: identity.file,
        device_json_present: identity.present,
        paired: identity.paired,
        device_error: identity.problem,
      },
      relay: {
        configured_url: configuredUrl,
        probed_url: probe.url,
        reachable: probe.health !== null,
        http_status: probe.httpStatus,
        protocol_version: probe.health?.protocol_version ?? null,
        error: probe.problem,
        healthz: probe.health,
      },
      config: {
        rabbitUrl: configuredUrl,
        stateDir: fleet.stateDir ?? null,
        projectDir,
        autoStartAgent: fleet.autoStartAgent,
        allowedCommands: fleet.allowedCommands.map(wordsOf).map(shownArgv),
        autoApproveCommands: fleet.autoApproveCommands.map(wordsOf).map(shownArgv),
        pairingCode_configured: Boolean(fleet.pairingCode ?? env.W2M_PAIRING_CODE),
      },
      project: {
        base_commit: anchors?.commit ?? null,
        base_tree: anchors?.tree ?? null,
        head_commit: anchors?.commit ?? null,
        branch: anchors?.branch ?? null,
        dirty: anchors?.dirty ?? null,
        fingerprint_algo: FINGERPRINT_ALGO,
        error,
      },
    }
  }),
})

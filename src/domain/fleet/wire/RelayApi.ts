import * as HttpApi from "effect/http-api/HttpApi"
import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as HttpApiSchema from "effect/http-api/HttpApiSchema"
import * as OpenApi from "effect/http-api/OpenApi"
import * as Schema from "effect/Schema"
import { intBetween } from "../../config/fields.ts"
import { Report } from "../Report.ts"
import { DeviceAuth, EitherAuth, OperatorAuth } from "./auth.ts"
import { Id, Name, Sha256, Time } from "./basics.ts"
import { Device, Profile } from "./device.ts"
import { Envelope } from "./envelope.ts"
import { WireErrors } from "./errors.ts"
import { DeviceEvent, RunEvent } from "./events.ts"
import { Health, Heartbeat, HeartbeatReply, LiveOutput, PairRequest, ResultReply, stamp } from "./messages.ts"
import { Lease, RunSummary, RunView } from "./run.ts"
import { TaskRequest } from "./task.ts"

const { get, post, put } = HttpApiEndpoint
const { optionalKey, Struct } = Schema
const summary = (text: string) => OpenApi.annotations({ summary: text })
const Ok = Struct({ ok: Schema.Boolean })
const Accepted = Struct({ task_id: Id, seq: Schema.Finite, leases: Schema.Array(Lease) })
const params = { id: Id }

const open = HttpApiGroup.make("open").add(
  get("health", "/healthz", { success: Health, error: WireErrors }).annotateMerge(summary("Whether the store answers")),
  post("pair", "/v1/pair", {
    payload: PairRequest,
    success: Struct({ ...stamp, device_token: Schema.String }),
    error: WireErrors,
  }).annotateMerge(summary("Trade a pairing code for a device token")),
)

const device = HttpApiGroup.make("device")
  .add(
    post("hello", "/v1/hello", {
      payload: Profile,
      success: Struct({ ...stamp, heartbeat_ms: Schema.Natural }),
    }).annotateMerge(summary("Replace what the relay knows of this machine")),
    get("stream", "/v1/stream", {
      query: { machine_id: optionalKey(Id) },
      success: HttpApiSchema.StreamSse({ data: DeviceEvent }),
    }).annotateMerge(summary("Offers and cancellations; every offer not yet started is sent again")),
    post("heartbeat", "/v1/heartbeat", { payload: Heartbeat, success: HeartbeatReply }).annotateMerge(
      summary("Start or extend a lease, or say that the machine is awake"),
    ),
    post("output", "/v1/output", { payload: LiveOutput, success: Ok }).annotateMerge(
      summary("Pass live output to whoever watches the run"),
    ),
    post("result", "/v1/result", { payload: Envelope, success: ResultReply }).annotateMerge(
      summary("Close a lease; safe to repeat"),
    ),
  )
  .middleware(DeviceAuth)

const operator = HttpApiGroup.make("operator")
  .add(
    post("submit", "/v1/task", { payload: TaskRequest, success: Accepted }).annotateMerge(summary("Start a run")),
    get("history", "/v1/tasks", {
      query: {
        limit: optionalKey(intBetween(1, 1000)),
        status: optionalKey(Name),
        before: optionalKey(Id),
        search: optionalKey(Schema.String.check(Schema.isMaxLength(200))),
      },
      success: Struct({ ...stamp, tasks: Schema.Array(RunSummary) }),
    }).annotateMerge(summary("Runs, newest first")),
    get("task", "/v1/tasks/:id", {
      params,
      success: Struct({ ...stamp, task: RunSummary, leases: Schema.Array(Lease), aggregate: Report }),
    }).annotateMerge(summary("A run in W2M's shape")),
    get("run", "/v1/tasks/:id/run", {
      params,
      query: { wait_ms: optionalKey(intBetween(0, 600_000)) },
      success: RunView,
    }).annotateMerge(summary("A run with its envelopes; answers once it has a verdict or wait_ms is over")),
    get("watch", "/v1/tasks/:id/events", {
      params,
      query: { output: optionalKey(Schema.Boolean), cases: optionalKey(Schema.Boolean) },
      success: HttpApiSchema.StreamSse({ data: RunEvent }),
    }).annotateMerge(summary("Follow a run to its verdict; cases=false leaves out the list of all tests")),
    get("report", "/v1/tasks/:id/report", {
      params,
      query: { format: optionalKey(Schema.Literals(["json", "md", "markdown"])) },
      success: [Report, Schema.String.pipe(HttpApiSchema.asText({ contentType: "text/markdown" }))],
    }).annotateMerge(summary("The verdict as JSON or Markdown")),
    post("cancel", "/v1/tasks/:id/cancel", {
      params,
      success: Struct({ task_id: Id, cancelled: Schema.Boolean, leases: Schema.Array(Lease) }),
    }).annotateMerge(summary("Stop a run; cancelled is false if it had its verdict before")),
    post("again", "/v1/tasks/:id/again", { params, success: Accepted }).annotateMerge(
      summary("Start a new run of the same command on the same files"),
    ),
    get("devices", "/v1/devices", { success: Struct({ ...stamp, devices: Schema.Array(Device) }) }).annotateMerge(
      summary("Paired machines, in pairing order"),
    ),
    post("revoke", "/v1/revoke", {
      payload: Struct({ machine: Name }),
      success: Struct({ machine_id: Id, machine_name: Name }),
    }).annotateMerge(summary("Unpair a machine, by name or id")),
    post("pairingCode", "/v1/pairing-codes", {
      success: Struct({ pairing_code: Schema.String, expires_at: Time, join: optionalKey(Schema.String) }),
    }).annotateMerge(summary("Make a pairing code; with --tls auto, join has all that an agent needs")),
    get("metrics", "/metrics", { success: Schema.String.pipe(HttpApiSchema.asText()) }).annotateMerge(
      summary("Prometheus metrics"),
    ),
  )
  .middleware(OperatorAuth)

const blobs = HttpApiGroup.make("blobs")
  .add(
    put("upload", "/v1/blobs/:sha256", {
      params: { sha256: Sha256 },
      query: { task_id: optionalKey(Id) },
      payload: HttpApiSchema.StreamUint8Array(),
      success: Struct({ sha256: Sha256, bytes: Schema.Natural }),
    }).annotateMerge(summary("Store bytes under their hash; a device names a task in which it has a lease")),
    get("download", "/v1/blobs/:sha256", {
      params: { sha256: Sha256 },
      success: HttpApiSchema.StreamUint8Array(),
    }).annotateMerge(summary("Read a blob; a device reads only what it stored or was offered")),
  )
  .middleware(EitherAuth)

/** The relay's routes: W2M's protocol v1 and our additions. Every failure is a `RelayRefusal`. */
export const RelayApi = HttpApi.make("relay")
  .add(open, device, operator, blobs)
  .annotateMerge(OpenApi.annotations({ title: "Farhand relay", version: "1" }))

const Frame = Schema.Uint8Array.pipe(HttpApiSchema.asUint8Array())
const error = WireErrors

const desktop = HttpApiGroup.make("desktop").add(
  get("link", "/v1/desktop/link", { success: HttpApiSchema.StreamUint8Array(), error }),
  post("reply", "/v1/desktop/replies/:id", { params: { id: Schema.Finite }, payload: Frame, error }),
  post("tell", "/v1/desktop/calls/:machine", { params: { machine: Id }, payload: Frame, error }),
  post("call", "/v1/desktop/calls/:machine/:id", {
    params: { machine: Id, id: Schema.Finite },
    payload: Frame,
    success: Frame,
    error,
  }),
)

/** With the routes that carry a paired desktop's frames, which the relay passes on without decoding them. */
export const ClientApi = RelayApi.add(desktop)

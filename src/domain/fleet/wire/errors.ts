import * as HttpApiSchema from "effect/http-api/HttpApiSchema"
import * as Schema from "effect/Schema"
import * as SchemaTransformation from "effect/SchemaTransformation"

const STATUS_OF_CODE = {
  BAD_REQUEST: 400,
  PAIRING_INVALID: 400,
  PAIRING_EXPIRED: 400,
  UNAUTHORIZED: 401,
  OPERATOR_REQUIRED: 401,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  TASK_EXISTS: 409,
  MACHINE_EXISTS: 409,
  MACHINE_IN_USE: 409,
  WRITE_NOT_EXCLUSIVE: 409,
  FRAME_TOO_LARGE: 413,
  RATE_LIMITED: 429,
  INTERNAL: 500,
  NO_ONLINE_DEVICE: 503,
  STORE_UNAVAILABLE: 503,
  STORAGE_FULL: 507,
} as const

/** The relay answered with an error. Its message names the cause; a status of 429, 500 or 503 is worth a retry. */
export class RelayRefusal extends Schema.TaggedError<RelayRefusal>()("RelayRefusal", {
  status: Schema.Int,
  code: Schema.String,
  message: Schema.String,
}) {}

export const refusal = (code: keyof typeof STATUS_OF_CODE, message: string): RelayRefusal =>
  new RelayRefusal({ status: STATUS_OF_CODE[code], code, message })

const ErrorBody = Schema.Struct({
  error: Schema.Struct({ code: Schema.String, message: Schema.String, detail: Schema.optionalKey(Schema.Unknown) }),
})

export const errorBody = ({ code, message }: Pick<RelayRefusal, "code" | "message">): typeof ErrorBody.Type => ({
  error: { code, message, detail: null },
})

/** A `RelayRefusal` on the wire, once for each status. */
export const WireErrors = [...new Set(Object.values(STATUS_OF_CODE))].map((status) =>
  ErrorBody.pipe(
    Schema.decodeTo(
      Schema.declare((value): value is RelayRefusal => value instanceof RelayRefusal && value.status === status),
      SchemaTransformation.transform({
        decode: ({ error: { code, message } }) => new RelayRefusal({ status, code, message }),
        encode: errorBody,
      }),
    ),
    HttpApiSchema.status(status),
  ),
)

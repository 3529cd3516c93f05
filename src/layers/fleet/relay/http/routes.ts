import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import * as Layer from "effect/Layer"
import { RelayApi } from "../../../../domain/fleet/wire/RelayApi.ts"
import { DesktopRoutes } from "../../../desktop/relay/routes.ts"
import { PageRoute } from "../page/PageRoute.ts"
import { AuthLive } from "./auth.ts"
import { BlobRoutes } from "./blobRoutes.ts"
import { DeviceRoutes } from "./deviceRoutes.ts"
import { OpenRoutes } from "./openRoutes.ts"
import { OperatorRoutes } from "./operatorRoutes.ts"

const ApiRoutes = HttpApiBuilder.layer(RelayApi, { openapiPath: "/openapi.json" }).pipe(
  Layer.provide([OpenRoutes, DeviceRoutes, OperatorRoutes, BlobRoutes]),
  Layer.provide(AuthLive),
)

/** Everything that the relay serves. A route may fail with a `RelayRefusal`, which becomes its answer. */
export const Routes = Layer.mergeAll(ApiRoutes, PageRoute, DesktopRoutes)

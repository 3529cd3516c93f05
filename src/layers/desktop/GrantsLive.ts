import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { covers, type Grant, isInForce } from "../../domain/desktop/grants.ts"
import { Grants } from "../../services/desktop/Grants.ts"
import { storeInMemory } from "../conversationStore.ts"

/** By the app's key. */
const none = () => ({ grants: new Map<string, Grant>(), questions: new Map<string, number>() })

export const GrantsLive = Layer.sync(Grants, () => {
  const store = storeInMemory(none)
  const inForce = <A>(use: (grants: Map<string, Grant>, now: number) => A) =>
    Effect.flatMap(Clock.currentTimeMillis, (now) =>
      store(({ grants }) => {
        for (const [key, grant] of grants) if (!isInForce(grant, now)) grants.delete(key)
        return use(grants, now)
      }),
    )

  return Grants.of({
    lasting: true,
    give: Effect.fn("Grants.give")((id, { key }, { minutes, realInput }) =>
      inForce((grants, now) => void grants.set(key, { id, realInput, since: now, until: now + minutes * 60_000 })),
    ),
    covering: Effect.fn("Grants.covering")((app, need) =>
      inForce((grants, now) => {
        const grant = app && grants.get(app.key)
        return grant && covers(grant, need, now) ? grant.id : undefined
      }),
    ),
    end: Effect.fn("Grants.end")((app) =>
      inForce((grants) => {
        const ending = [...grants].filter(([key]) => app === undefined || key === app.key)
        for (const [key] of ending) grants.delete(key)
        return ending.map(([, { id }]) => id)
      }),
    ),
    countQuestion: Effect.fn("Grants.countQuestion")(({ key }) =>
      store(({ questions }) => questions.set(key, (questions.get(key) ?? 0) + 1).get(key)!),
    ),
  })
})

/** How one run's secrets are hidden, before anything of it is stored, shown or sent. */
import { type RedactOptions, redactArgv, secretsInArgv } from "../../secrets/redact.ts"
import { stepsOf } from "../setup.ts"
import type { Offer } from "../wire/task.ts"

const secretsOf = ({ command_argv, sync }: Offer) =>
  [command_argv, ...(sync?.setup ? stepsOf(sync.setup) : [])].flatMap(secretsInArgv)

/** An older relay sends no key. The run's id then keeps different secrets different, which its verdict depends on. */
export const hidingFor = (offer: Offer): RedactOptions => ({
  key: offer.secret_key ?? offer.task_id,
  held: secretsOf(offer),
})

export const holdsSecrets = (offer: Offer) => secretsOf(offer).length > 0

/** What is kept of an offer that will not be started again: no secret, and no key to try guesses with. */
export const forTheRecord = (offer: Offer): Offer => {
  const { secret_key, sync, ...rest } = offer
  const { setup, ...files } = sync ?? { prefix: "", packs: [] }
  return { ...rest, command_argv: redactArgv(offer.command_argv, hidingFor(offer)), ...(sync && { sync: files }) }
}

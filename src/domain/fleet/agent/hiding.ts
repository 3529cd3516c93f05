/** How one run's secrets are hidden, before anything of it is stored, shown or sent. */
import { type RedactOptions, redactArgv, secretsInArgv } from "../../secrets/redact.ts"
import { stepsOf } from "../setup.ts"
import { redactVariables, secretsInVariables } from "../variables.ts"
import type { Offer } from "../wire/task.ts"

type Argv = ReadonlyArray<string>

/** Each item behind the word that names it in the command, since that may be a flag such as `--password`. */
const asArguments = (argv: Argv, items: Argv) => {
  const at = argv.findIndex((word) => word.includes("{items}"))
  const flag = /^(-[\w-]+)=\{items\}$/.exec(argv[at] ?? "")?.[1] ?? argv[at - 1] ?? ""
  return items.flatMap((item) => [flag.startsWith("-") ? flag : "", item])
}

export const redactItems = (argv: Argv, items: Argv, options?: RedactOptions): Array<string> =>
  redactArgv(asArguments(argv, items), options).filter((_, place) => place % 2 === 1)

const secretsOf = ({ command_argv, sync, items = [], env }: Offer) => [
  ...[command_argv, ...stepsOf(sync?.setup), asArguments(command_argv, items)].flatMap(secretsInArgv),
  ...secretsInVariables(env),
]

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
  const items = offer.items && redactItems(offer.command_argv, offer.items, hidingFor(offer))
  return {
    ...rest,
    ...(items && { items }),
    ...(offer.env && { env: redactVariables(offer.env, hidingFor(offer)) }),
    command_argv: redactArgv(offer.command_argv, hidingFor(offer)),
    ...(sync && { sync: files }),
  }
}

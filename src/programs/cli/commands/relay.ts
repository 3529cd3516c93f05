import * as Command from "effect/cli/Command"
import { relayFlags } from "../../relay/relayFlags.ts"
import { lazily } from "../lazily.ts"

/** `invocation` is how the examples call it. */
export const relayCommand = <const Name extends string>(name: Name, invocation: string) =>
  Command.make(
    name,
    relayFlags,
    lazily(async () => (await import("../../relay/serveRelay.ts")).serveRelay),
  ).pipe(
    Command.withDescription(
      "Run the relay that machines dial out to. Exit codes: 0 stopped, 2 bad arguments, 3 cannot start",
    ),
    Command.withShortDescription("Run the fleet's relay"),
    Command.withExamples([
      { command: invocation, description: "Start on loopback and print a pairing code" },
      { command: `${invocation} --host 0.0.0.0 --tls auto`, description: "Serve other machines" },
      {
        command: `${invocation} --host 0.0.0.0 --tls-cert cert.pem --tls-key key.pem`,
        description: "The same, with your own certificate",
      },
      { command: `${invocation} --base-path /fleet --trust-proxy`, description: "Behind a reverse proxy" },
    ]),
  )

export const relay = relayCommand("relay", "farhand relay")

interface Invitation {
  readonly address: string
  readonly pairingCode: string
  readonly join?: string | undefined
}

/** The line that pairs a machine and lets it run the manual's first job, with a lock file or without. */
export const agentCommand = ({ address, pairingCode, join }: Invitation): string =>
  `farhand agent --accept-sync --allow "npm ci" --allow "npm install --no-save" --allow "npm test" ${join ? `--join ${join}` : `--rabbit ${address} --pair ${pairingCode}`}`

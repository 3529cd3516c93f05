const PREFIX = "ssh-"

/** A run over SSH is kept on this machine and not on a relay, so its id says which it is. */
export const sshRunId = (id: string): string => PREFIX + id

export const isSshRun = (id: string): boolean => id.startsWith(PREFIX)

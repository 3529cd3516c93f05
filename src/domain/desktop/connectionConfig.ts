/** The top-level config keys that say how to reach a desktop. */
export const connectionConfigFields = {}

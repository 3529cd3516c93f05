/** The desktop toolset's top-level config keys. */
export const desktopConfigFields = {}

import * as catalog from "../../tools/catalog.ts"

/**
 * The tools are two fifths of what the plugin would add to DSH's boot, so the built plugin requires them here. `import()`
 * will not do: a resumed conversation needs its tools at once. Call this before any `import()` of our code, because Node
 * cannot require a file that is still being imported.
 */
export const loadCatalog = (): typeof catalog => catalog

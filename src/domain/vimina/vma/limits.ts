/** Fixed limits of a VMA script. Those on time and steps are in the config. */
export const LIMITS = {
  sourceLength: 16_000_000,
  /** Of blocks, of brackets, and of arrays inside arrays. */
  nesting: 100,
  callDepth: 1000,
  /** Mistakes on lines that are never reached. */
  mistakes: 1000,
  warnings: 20,
  textLength: 1_000_000,
  arrayLength: 1_000_000,
  /** Characters and array items that all variables hold together. */
  memory: 16_000_000,
} as const

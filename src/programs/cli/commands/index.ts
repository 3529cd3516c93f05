import { call } from "./call.ts"
import { tools } from "./tools.ts"

export const commands = [
  tools,
  call,
] as const

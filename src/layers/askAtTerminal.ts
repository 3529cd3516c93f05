export const hasTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stderr.isTTY)

/** Gives the line that the person typed, or "" when the input ends or `signal` withdraws the question. */
export const askAtTerminal = async (question: string, signal: AbortSignal): Promise<string> => {
  const { createInterface } = await import("node:readline")
  const terminal = createInterface({ input: process.stdin, output: process.stderr, signal })
  return new Promise<string>((resolve) => {
    process.stderr.write(`${question}\n`)
    // readline takes Ctrl+C for itself, and would close as if the answer were no.
    terminal.once("SIGINT", () => process.emit("SIGINT", "SIGINT") || terminal.close())
    terminal.once("close", () => resolve(""))
    terminal.question("Allow? [y/N] ", resolve)
  }).finally(() => terminal.close())
}

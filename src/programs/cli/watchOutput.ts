/**
 * A reader such as `head` may leave early. The command goes on, so that its exit code is still true. Output that is lost
 * in any other way, as on a full disk, is no success.
 */
export const watchOutput = (): void => {
  process.stderr.on("error", () => {})
  process.stdout
    .on("error", () => {})
    .once("error", ({ code }: NodeJS.ErrnoException) => {
      // Windows reports a closed pipe as EOF.
      if (code === "EPIPE" || code === "EOF" || code === "ECONNRESET") return
      console.error(`The command ran, but its output could not be written (${code}). Check where you send it.`)
      process.on("exit", (exitCode) => (process.exitCode = exitCode || 1))
    })
}

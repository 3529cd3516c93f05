/** The build replaces this module, to name the bundled worker. */
export const workerFile = new URL("worker.ts", import.meta.url)

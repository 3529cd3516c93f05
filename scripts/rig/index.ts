// What tests, benchmarks and the demo use of the rig.
import { down, rigInfo, up } from "./instance.ts"

export { RigUnavailable } from "./cache.ts"
export { chromiumPath } from "./chromium.ts"
export { setCondition } from "./conditions.ts"
export { createDshHome } from "./dsh/home.ts"
export { freePort } from "./freePort.ts"
export { runPowerShell, runWindows, spawnWindows } from "./guest.ts"
export { rigInfo } from "./instance.ts"
export { constrainPowerShell, lockDesktop } from "./lockdown.ts"
export { driveC, profileFolder, toHostPath, toWindowsPath } from "./paths.ts"
export { startPgBouncer, startPostgres } from "./postgres.ts"
export {
  installSample,
  launchGridSample,
  launchLargeWpfSample,
  launchSample,
  launchWinFormsSample,
  launchWpfSample,
  sampleWitness,
} from "./samples/launch.ts"
export { launchIdle, launchSwingSample, pythonFolder } from "./samples/toolkits.ts"
export { schtasksCalls } from "./scheduler/history.ts"
export { screenshot } from "./screenshot.ts"
export { changeHostKey, dropSshConnections, sshCommands, sshdLog, startSshd, stopSshd } from "./sshd.ts"
export { startProxy } from "./tcpProxy.ts"
export { watchUiaRequests } from "./uia/requests.ts"
export { waitFor } from "./waitFor.ts"

/** Starts the rig unless it is running. `release` stops it only if this call started it. */
export const useRig = async () => {
  const started = await up()
  const release = async () => (started ? down() : undefined)
  return { ...rigInfo(), release, [Symbol.asyncDispose]: release }
}

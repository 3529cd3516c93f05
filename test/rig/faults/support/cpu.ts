/** This process's processor time so far. Unlike the clock, it does not run on while a busy machine does other work. */
export const cpuMs = () => {
  const { user, system } = process.cpuUsage()
  return (user + system) / 1000
}

export const cpuMsOf = (work) => {
  const before = cpuMs()
  work()
  return cpuMs() - before
}

/** The page's entry point: who is signed in, which run is shown, and the poll that keeps the lists fresh. */
import { counted } from "../../../../../domain/counted.ts"
import type { Device } from "../../../../../domain/fleet/wire/device.ts"
import { byId, show } from "./dom.ts"
import { inviteMachine, showMachines } from "./machineList.ts"
import { fetchRuns, showRuns, wantOlderRuns } from "./runList.ts"
import { followRun } from "./runView.ts"
import { call, operatorToken, Refusal, setOperatorToken } from "./session.ts"

const POLL_MS = 2000

/** `#RUN`, or `#RUN~TOKEN` to read without signing in. Punctuation that a chat left on its end is not part of it. */
const linked = () => {
  const [, taskId, readToken] = /^#([\w.-]*[\w-])(?:~([0-9a-f]+))?/.exec(location.hash) ?? []
  return { taskId, readToken }
}

let following: { readonly taskId: string; readonly stop: AbortController } | undefined
let polls = 0

const follow = (taskId: string | undefined) => {
  if (taskId === following?.taskId) return
  following?.stop.abort()
  following = taskId === undefined ? undefined : { taskId, stop: new AbortController() }
  if (following) void followRun(following.taskId, operatorToken() ?? linked().readToken, following.stop.signal)
  else show(byId("run"))
}

const setStatus = (text: string, answering = true) => {
  byId("status").textContent = text
  document.body.classList.toggle("away", !answering)
}

const showParts = () => {
  const signedIn = operatorToken() !== null
  const reading = !signedIn && linked().readToken !== undefined
  byId("signIn").hidden = signedIn || reading
  byId("fleet").hidden = !signedIn && !reading
  byId("lists").hidden = byId("signOut").hidden = !signedIn
  if (!signedIn) setStatus(reading ? "This link only reads." : "")
  if (!signedIn) follow(reading ? linked().taskId : undefined)
}

const signOut = (problem: string) => {
  setOperatorToken(null)
  follow(undefined)
  for (const id of ["machines", "runs", "invitation"]) show(byId(id))
  byId("problem").textContent = problem
  showParts()
}

const refresh = async () => {
  if (operatorToken() === null) return showParts()
  const poll = ++polls
  try {
    const [{ devices }, runs] = await Promise.all([call<{ devices: ReadonlyArray<Device> }>("v1/devices"), fetchRuns()])
    if (poll !== polls || operatorToken() === null) return
    showParts()
    // Until a run is chosen, the newest is shown.
    follow(linked().taskId ?? runs[0]?.task_id)
    showMachines(devices)
    showRuns(runs, following?.taskId)
    setStatus(`${devices.filter(({ online }) => online).length} of ${counted(devices.length, "machine")} online`)
  } catch (error) {
    if (error instanceof Refusal && error.status === 401) signOut("That is not this relay's operator token.")
    else if (poll === polls) setStatus("The relay does not answer. Trying again.", false)
  }
}

const keepFresh = async () => {
  if (!document.hidden) await refresh()
  setTimeout(keepFresh, POLL_MS)
}

byId("signIn").addEventListener("submit", (event) => {
  event.preventDefault()
  const field = byId<HTMLInputElement>("token")
  setOperatorToken(field.value.trim())
  field.value = ""
  void refresh()
})
byId("signOut").addEventListener("click", () => signOut(""))
byId("invite").addEventListener("click", inviteMachine)
byId("search").addEventListener("input", refresh)
byId("older").addEventListener("click", () => {
  wantOlderRuns()
  void refresh()
})
addEventListener("fleetchange", refresh)
addEventListener("hashchange", async () => {
  await refresh()
  scrollTo({ top: 0 })
})
void keepFresh()

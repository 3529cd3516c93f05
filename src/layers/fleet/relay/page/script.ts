/** Runs in the browser. Everything from the relay goes in as a text node; nothing is ever parsed as HTML. */
export const script = String.raw`
const POLL_MS = 2000
const MOST_PANES = 48
const PANE_CHARACTERS = 100000
const TONES = {
  good: ["consistent", "ok", "online"],
  bad: ["failed", "divergent"],
  warn: ["partial", "divergent-platform", "unverifiable", "refused", "lost"],
  busy: ["running", "waiting"],
}
const WORDS = { pending: "running", offered: "waiting", expired: "lost" }

const byId = (id) => document.getElementById(id)
const el = (tag, className, ...children) => {
  const node = Object.assign(document.createElement(tag), { className })
  node.append(...children.flat().filter(Boolean))
  return node
}
const badge = (state, reason) => {
  const word = WORDS[state] ?? state
  return el(
    "span",
    "badge " + (Object.keys(TONES).find((tone) => TONES[tone].includes(word)) ?? ""),
    reason ? word + ": " + reason : word,
  )
}
const facts = (...parts) => el("div", "soft", parts.filter(Boolean).join(" \u00b7 "))
const section = (title, ...body) => body.flat().some(Boolean) && el("section", "", el("h2", "", title), ...body)
const count = (n, noun) => n + " " + noun + (n === 1 ? "" : "s")
const when = (time) =>
  new Date(time).toLocaleString(undefined, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" })
const seconds = (ms) => ms === null ? "" : (ms / 1000).toFixed(1) + " s"
const commandLine = (argv) => argv.map((word) => /^[^\s"']+$/.test(word) ? word : JSON.stringify(word)).join(" ")
const plain = (text) => text.replace(/\x1b\[[0-?]*[ -\/]*[@-~]|\r/g, "")
const shape = (run) =>
  run.split === "queue" ? "queue of " + count(run.index_total, "item") : run.split && count(run.index_total, "slice")

let token = sessionStorage.getItem("operatorToken")
let following

const signOut = (problem) => {
  token = null
  following?.abort()
  following = undefined
  sessionStorage.removeItem("operatorToken")
  for (const id of ["machines", "runs", "run", "status"]) byId(id).replaceChildren()
  byId("problem").textContent = problem
  showSignedIn(false)
}
const showSignedIn = (yes) => {
  byId("signIn").hidden = yes
  byId("fleet").hidden = byId("signOut").hidden = !yes
}
const get = async (path, signal) => {
  const response = await fetch(path, { headers: { authorization: "Bearer " + token }, signal })
  if (response.status === 401) signOut("That is not this relay's operator token.")
  if (!response.ok) throw Object.assign(new Error((await response.json()).error.message), { status: response.status })
  return response
}

/** Leaves an unchanged list alone, so that focus and selection in it survive a poll. */
const fill = (id, rows, empty) => {
  const next = el("div", "", rows.length > 0 ? rows : el("p", "pad soft", empty))
  if (!next.isEqualNode(byId(id).firstChild)) byId(id).replaceChildren(next)
}
const machineRow = ({ machine_name, online, platform, caps, labels = [], slots, last_seen_at }) =>
  el("div", "row", el("strong", "", machine_name), badge(online ? "online" : "offline"), facts(
    [platform.os, platform.arch].join(" "),
    caps.node && "node " + caps.node,
    slots > 1 && slots + " slots",
    labels.join(", "),
    !online && last_seen_at && "seen " + when(last_seen_at),
  ))
const runRow = (run) => {
  const row = el("a", "row", el("code", "", commandLine(run.command_argv)), badge(run.status, run.reason),
    facts(when(run.created_at), count(run.leases.length, "machine"), shape(run), run.cancelled && "cancelled"))
  row.href = "#" + run.task_id
  if (location.hash === row.hash) row.ariaCurrent = "true"
  return row
}

const refresh = async () => {
  if (!token) return
  try {
    const [{ devices }, { tasks }] = await Promise.all(
      ["v1/devices", "v1/tasks"].map(async (path) => (await get(path)).json()),
    )
    if (!token) return
    sessionStorage.setItem("operatorToken", token)
    showSignedIn(true)
    if (!location.hash && tasks[0]) history.replaceState(null, "", "#" + tasks[0].task_id)
    fill("machines", devices.map(machineRow), "No machine is paired yet. Get a code with: farhand pair")
    fill("runs", tasks.map(runRow), "No run yet. Start one with: farhand run -- npm test")
    const online = devices.filter((device) => device.online).length
    Object.assign(byId("status"), {
      className: "",
      textContent: online + " of " + count(devices.length, "machine") + " online",
    })
    if (!following && location.hash) follow(location.hash.slice(1))
  } catch {
    if (token) Object.assign(byId("status"), { className: "bad", textContent: "The relay does not answer. Trying again." })
  }
}

const heading = (task, report) =>
  el("div", "card pad",
    el("div", "title", el("h3", "", commandLine(task.command_argv)), badge(report?.status ?? "pending", report?.reason)),
    report && el("p", "", report.summary),
    facts(when(task.created_at), task.created_by && "by " + task.created_by, shape(task),
      task.cwd_rel !== "." && "in " + task.cwd_rel,
      task.base_commit && "commit " + task.base_commit.slice(0, 8), task.sync && "synced", task.task_id))
const pane = (head, ...output) => el("div", "card", head, el("pre", "", ...output))
const lines = (texts) => texts.length > 0 && el("div", "card pad", texts.slice(0, 200).map((text) => el("p", "", text)))
const diffPane = (field, { from, to, unified }) =>
  pane(el("div", "row", el("strong", "", field + ": " + from + " \u2192 " + to)),
    unified.split("\n").map((line) => el("div", { "-": "bad", "+": "good" }[line[0]] ?? "", line)))

const showVerdict = (task, report) => {
  const diffs = report.differences.flatMap(({ field, diffs }) => diffs.map((diff) => diffPane(field, diff)))
  const outputs = report.outputs.filter(({ stdout, stderr }) => stdout || stderr).map(({ labels, stdout, stderr }) =>
    pane(el("div", "row", el("strong", "", labels.join(", "))), plain(stdout), stderr && el("span", "stderr", plain(stderr))))
  byId("run").replaceChildren(...[
    heading(task, report),
    section("Results", el("div", "card list", report.machines.map((one) =>
      el("div", "row", el("strong", "", one.label), badge(one.outcome),
        facts(one.os, one.exit_code !== null && "exit " + one.exit_code, seconds(one.duration_ms),
          ...one.reasons, one.items?.join(" ")))))),
    section(
      "Anchors",
      lines(report.anchor_problems.map((one) => [one.machine_name + ":", one.problem, one.paths.join(", ")].join(" "))),
    ),
    section("Tests", lines((report.tests?.findings ?? []).map(({ test, finding }) => test + " " + finding))),
    section("Differences", diffs.length > 0 && el("div", "panes", diffs.slice(0, MOST_PANES))),
    section("Output", outputs.length > 0 && el("div", "panes", outputs.slice(0, MOST_PANES))),
    section("Notes", lines(report.notes)),
  ].filter(Boolean))
}

/** One pane a machine. Returns what to do with each event. */
const showLive = (task) => {
  const grid = el("div", "panes")
  const panes = new Map()
  byId("run").replaceChildren(heading(task), section("Live output", grid))
  const paneOf = (id) => {
    if (!panes.has(id) && panes.size < MOST_PANES) {
      panes.set(id, { leases: new Map(), size: 0, card: grid.appendChild(pane(el("div", ""))) })
    }
    return panes.get(id)
  }
  return {
    finished: ({ aggregate }) => showVerdict(task, aggregate),
    lease: ({ lease }) => {
      const shown = paneOf(lease.machine_id)
      if (!shown) return
      const all = [...shown.leases.set(lease.index, lease).values()]
      const now = all.find((one) => one.state === "running") ?? all.find((one) => one.state === "offered") ?? lease
      const done = task.split && all.filter((one) => one.state === "done").length + " done"
      shown.card.firstChild.replaceWith(el("div", "row", el("strong", "", lease.machine_name), badge(now.state),
        facts(now.message ?? (now.started_at && "since " + when(now.started_at)), done, now.items?.join(" "))))
    },
    output: ({ machine_id, stream, text }) => {
      const shown = paneOf(machine_id)
      if (!shown) return
      const pre = shown.card.lastChild
      const atEnd = pre.scrollTop + pre.clientHeight >= pre.scrollHeight - 4
      shown.size += pre.appendChild(el("span", stream, plain(text))).textContent.length
      while (shown.size > PANE_CHARACTERS) shown.size -= pre.removeChild(pre.firstChild).textContent.length
      if (atEnd) pre.scrollTop = pre.scrollHeight
    },
  }
}

/** EventSource cannot send a token, so the stream is read by hand. After a break, the next poll follows again. */
const follow = async (taskId) => {
  following?.abort()
  const { signal } = following = new AbortController()
  const path = "v1/tasks/" + encodeURIComponent(taskId)
  try {
    const view = await (await get(path + "/run", signal)).json()
    if (view.aggregate) return showVerdict(view.run.task, view.aggregate)
    const on = showLive(view.run.task)
    const reader = (await get(path + "/events?output=true", signal)).body.pipeThrough(new TextDecoderStream()).getReader()
    for (let rest = "", piece; !(piece = await reader.read()).done;) {
      const frames = (rest + piece.value).split("\n\n")
      rest = frames.pop()
      for (const event of frames.map((frame) => JSON.parse(frame.slice(frame.indexOf("\ndata: ") + 7)))) {
        on[event.type]?.(event)
        if (event.type === "finished") return refresh()
      }
    }
  } catch (error) {
    if (error.status === 404 || error.status === 400) return byId("run").replaceChildren(lines([error.message]))
  }
  if (!signal.aborted) following = undefined
}

byId("signIn").addEventListener("submit", (event) => {
  event.preventDefault()
  token = byId("token").value.trim()
  byId("token").value = ""
  refresh()
})
byId("signOut").addEventListener("click", () => signOut(""))
addEventListener("hashchange", () => {
  following?.abort()
  following = undefined
  refresh()
})
setInterval(() => document.hidden || refresh(), POLL_MS)
showSignedIn(token !== null)
refresh()
`

import { shownCommand } from "../../../../../domain/fleet/wording.ts"
import type { PageEvent, PageRun } from "../pageData.ts"
import { button, byId, el, show } from "./dom.ts"
import { livePanes } from "./livePanes.ts"
import { badge, facts, message, shapeOf, when } from "./parts.ts"
import { call, events, operatorToken, problemText, Refusal } from "./session.ts"

const REDIAL_MS = 1000

declare const trustedTypes:
  | { createPolicy(name: string, rules: { createHTML(html: string): string }): { createHTML(html: string): string } }
  | undefined

/** The page's one way to take in markup. The relay wrote it, as it writes the HTML report, with every value escaped. */
const reportPolicy =
  typeof trustedTypes === "undefined" ? undefined : trustedTypes.createPolicy("report", { createHTML: (html) => html })

const verdictView = (html: string) =>
  Object.assign(el("article", "card report"), { innerHTML: reportPolicy?.createHTML(html) ?? html })

const actionsOn = ({ run, report, read_token }: PageRun) => {
  const said = el("div", "")
  const action = (label: string, work: () => Promise<unknown>) =>
    button(label, () => work().catch((error) => show(said, el("p", "bad", problemText(error)))))
  const post = (verb: string) => call<{ task_id: string }>(`v1/tasks/${run.task_id}/${verb}`, { body: {} })
  const share = async () => {
    const link = new URL(`#${run.task_id}~${read_token}`, location.href).href
    show(said, facts("Whoever has this link can read this run, and nothing else:"), el("code", "whole", link))
    await navigator.clipboard?.writeText(link).catch(() => {})
  }
  const again = async () => {
    if (confirm(`Run ${shownCommand(run)} again?`)) location.hash = (await post("again")).task_id
  }
  const change = report === null ? action("Cancel", () => post("cancel")) : action("Run again", again)
  return [el("div", "actions", change, action("Share a link", share)), said]
}

const heading = (view: PageRun) => {
  const { run } = view
  return el(
    "div",
    "card pad",
    el("div", "title", el("h3", "", shownCommand(run)), badge(run.status, run.reason)),
    facts(
      run.project?.name,
      when(run.created_at),
      run.created_by && `by ${run.created_by}`,
      shapeOf(run),
      run.cwd_rel !== "." && `in ${run.cwd_rel}`,
    ),
    view.absent.length > 0 && view.report === null && facts(`Not taking part: ${view.absent.join(", ")}`),
    operatorToken() !== null && actionsOn(view),
  )
}

/** Shows a run until the signal aborts: live while it lasts, through any break, and then its report. */
export const followRun = async (taskId: string, token: string | undefined, signal: AbortSignal) => {
  const [target, path] = [byId("run"), `page/runs/${taskId}`]
  const away = el("p", "bad")
  let live: ReturnType<typeof livePanes> | undefined
  show(target, away)
  while (!signal.aborted) {
    try {
      const view = await call<PageRun>(path, { token, signal })
      if (view.report !== null) return show(target, heading(view), verdictView(view.report))
      if (!live) {
        live = livePanes(view.run.split !== null)
        show(target, heading(view), away, el("section", "", live.progress, el("h2", "", "Live output"), live.element))
      }
      away.textContent = ""
      let finished = false
      for await (const event of events<PageEvent>(`${path}/events`, { token, signal })) {
        if (event.type === "ready") live.connectedTo(event.relay_id)
        else live.take(event)
        finished = event.type === "finished"
      }
      dispatchEvent(new Event("fleetchange"))
      if (finished) continue
    } catch (error) {
      if (signal.aborted) return
      if (error instanceof Refusal && error.status < 500) return show(target, el("div", "card", message(error.message)))
      away.textContent = "The link to the relay broke. Dialling again."
    }
    await new Promise((resolve) => setTimeout(resolve, REDIAL_MS))
  }
}

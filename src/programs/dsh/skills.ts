/** A page for each toolset. DSH lists their names to the model, which loads one when a task needs it. */
import type { Context } from "@deepseek-ai/cordis"
import { Toolset } from "../../domain/Toolset.ts"
import { usageGuide } from "../../domain/vimina/guide.ts"

const DESKTOP = `Work in a loop: read a window, act on it, and check what changed.

1. \`machines\` lists the machines; pass \`host\` to choose one. \`app_list\` lists the windows, and \`app_launch\` starts a program and returns its window.
2. \`screen_read\` gives a window as a tree and a \`basedOn\`. In a large window, pass \`search\`, or \`offset\` for the next page. \`read_text\` and \`read_table\` give a document or a grid whole.
3. \`click\`, \`type\`, \`key\`, \`scroll\` and \`window_control\` take that \`basedOn\`. Each returns the next \`basedOn\` and what changed, so do not read again in between.
4. For several steps, such as a form or a path through menus, use one \`multi_action\`. The user is then asked once.
5. \`wait_for\` waits for a window, an element or a value. Use it when an app needs time.
6. Before a task of several calls in one app, call \`app_grant\` with \`realInput\`. The user is then asked once for all of it. End it with \`minutes\` 0.
7. If the user will want the job again, or for many records, do it once and call \`recorded_script\`. The user runs that script with \`farhand vma\`.

Only "confirmed" means that the effect was read back. After "not confirmed", look at the changes or read the window before you say that a job is done.

- A stale observation means that the window has changed and nothing was done. Read it again.
- After UNKNOWN_OUTCOME the action may have happened. Look before you repeat it.
- After APPROVAL_DENIED or MACHINE_STOPPED, stop and tell the user. Do not try another tool for the same thing.
- In a change, ~ is an element with its new text and states, + is new, and - has gone.
- Click an entry of a MenuBar, or a choice of a ComboBox, by its name. \`screen_read\` with \`full\` lists the choices that are only counted.
- \`type\` replaces a field's text unless \`mode\` says otherwise. Read a document before you replace it.
- [redacted] stands for a hidden secret. Leave its line exactly as it is when you write a text back.
- Never ask the user for a password. Pass the name of a configured one to \`type\`, as \`secret\`.
- In a terminal, \`type\` a command with its line break. For a slow one, \`wait_for\` a \`value\` that only its output has.
- [ocr] text was read from the picture and may be misread: click it by id, and check what you typed.
- Take a \`screen_shot\` when the tree lacks what you need.`

const FLEET = `\`w2m_run\` runs one command on the user's paired machines, on the same commit and working tree as here, and gives one verdict. \`w2m_devices\` lists the machines and the commands that each allows.

- \`command_argv\` is a program and its arguments. There is no shell, so no && and no pipes.
- Pass \`sync\` to send your uncommitted edits. A synced tree has no ignored files, so give \`setup\`, such as ["npm","ci"].
- If the project has a farhand.yaml, pass \`job\` in place of a command. \`retry\` names what is flaky, and after a fix \`rerun_of\` runs only what failed.
- With no relay, pass \`ssh\`: the names for which \`machines\` shows "commands by ssh". It implies \`sync\`.
- Pass \`wait\` for the verdict. Without it the run goes on in the background; \`w2m_wait\` gets its verdict, and \`w2m_cancel\` stops it.
- \`machines\`, \`os\` and \`labels\` choose machines. One that is offline makes the run incomplete, unless you pass \`online\`.
- To share out test files, pass \`mode\` "split" and \`items_glob\`, and put {items} in the command.
- A test runner's output is compared by tests, and other output as text. \`artifacts\` compares and fetches files.

Verdicts:
- consistent: it passed everywhere with equal results.
- divergent-platform: it passed everywhere, and the machines themselves explain each difference.
- divergent: it passed everywhere, but the results differ. Read the difference.
- partial: it failed on some machines, or something that was asked for has no result.
- failed: it failed wherever it ran.
- unverifiable: the machines did not have the same code, so nothing was compared. Run it again with \`sync\`.

Only the first two are a pass. \`w2m_report\` has the whole report, and \`w2m_status\` finds what is wrong with the setup.`

const PAGES: Record<Toolset, readonly [description: string, page: string]> = {
  desktop: ["Read and operate the apps on the user's desktops.", DESKTOP],
  vimina: ["Click a desktop's controls by label, and run VMA scripts.", usageGuide],
  fleet: ["Run a command or a test suite on all of the user's machines, and read the verdict.", FLEET],
}

export const skillOf = (toolset: Toolset) => ({
  name: `farhand-${toolset}`,
  description: PAGES[toolset][0],
  source: "bundled",
  content: `If you lack these tools, call \`pc_control\` with \`toolsets\` ["${toolset}"] first.\n\n${PAGES[toolset][1]}`,
})

/** A profile without skills gets none. They go when the plugin unloads. */
export const offerSkills = (ctx: Context): void =>
  void ctx.inject(["skills"], (withSkills) => {
    for (const toolset of Toolset.literals) withSkills.get("skills").register(skillOf(toolset))
  })

export const style = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f4f5f7, #0f1216); --card: light-dark(#fff, #181c22); --line: light-dark(#e0e3e8, #2a3039);
  --text: light-dark(#1b2129, #e4e8ee); --soft: light-dark(#5f6a78, #97a1af);
  --good: light-dark(#16753c, #56d383); --bad: light-dark(#bf2a2a, #ff8078);
  --warn: light-dark(#936100, #e8b64a); --busy: light-dark(#1f5fc4, #76aeff);
  --dim: #8881;
  --mono: ui-monospace, "Cascadia Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
* { box-sizing: border-box }
[hidden] { display: none !important }
body { margin: 0; background: var(--page); color: var(--text); font: 14px/1.45 system-ui, sans-serif }
header {
  display: flex; gap: 16px; align-items: center; padding: 12px 24px; background: var(--card);
  border-bottom: 1px solid var(--line);
}
header h1 { margin: 0; font-size: 16px }
section > h2, .title > h2 { margin: 0; font-size: 12px; letter-spacing: .05em; text-transform: uppercase; color: var(--soft) }
h3 { margin: 0; font: 600 17px/1.35 var(--mono); overflow-wrap: anywhere }
.pad, .pad p, form p { margin: 0 }
p:empty, #invitation:empty, .progress:empty, .pad > div:empty { display: none }
section { display: grid; gap: 8px; grid-template-columns: minmax(0, 1fr) }
#status { flex: 1; color: var(--soft) }
.away #status { color: var(--bad) }
.away #machines .badge, .away .badge.busy { color: var(--soft); text-decoration: line-through }
button, input {
  font: inherit; padding: 6px 12px; border: 1px solid var(--line); border-radius: 6px; background: var(--card);
  color: inherit;
}
button { cursor: pointer }
form { display: grid; gap: 10px; max-width: 400px; margin: 14vh auto; padding: 24px }
form button { background: var(--busy); border: 0; color: var(--card); font-weight: 600 }
main {
  display: grid; grid-template-columns: 360px minmax(0, 1fr); gap: 24px; align-items: start; max-width: 1500px;
  margin: auto; padding: 20px 24px;
}
main:has(nav[hidden]) { grid-template-columns: minmax(0, 1fr) }
@media (max-width: 860px) { main { grid-template-columns: minmax(0, 1fr); padding: 12px } #run { order: -1 } }
nav, #run { display: grid; gap: 20px; grid-template-columns: minmax(0, 1fr) }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 8px }
.list { max-height: 56vh; overflow: auto }
.row {
  display: grid; grid-template-columns: minmax(0, 1fr) auto; gap: 1px 10px; align-items: center; padding: 8px 12px;
  color: inherit; text-decoration: none;
}
.row + .row { border-top: 1px solid var(--line) }
.row > * { overflow-wrap: anywhere }
.row > code { max-height: 4.4em; overflow: hidden }
a.row > .soft, .panes .soft { grid-column: 1 / -1; max-height: 4.4em; overflow: auto }
.row button, .title button, .title input { padding: 2px 8px; font-size: 12.5px; justify-self: end }
.actions { display: flex; gap: 8px; flex-wrap: wrap }
progress { width: 100%; accent-color: var(--busy) }
.whole { user-select: all }
.report { padding: 0 16px 16px }
a.row:hover, a.row[aria-current] { background: color-mix(in srgb, var(--busy) 8%, transparent) }
a.row[aria-current] { box-shadow: inset 3px 0 var(--busy) }
.soft { color: var(--soft); font-size: 12.5px }
code { font: 13px var(--mono) }
.pad { display: grid; gap: 6px; padding: 14px 16px; overflow-wrap: anywhere }
.title { display: flex; gap: 12px; align-items: baseline; justify-content: space-between }
.badge {
  padding: 1px 9px; border-radius: 10px; font-size: 12px; font-weight: 600; white-space: nowrap;
  color: var(--soft); background: color-mix(in srgb, currentColor 13%, transparent);
}
.good { color: var(--good) } .bad { color: var(--bad) } .warn { color: var(--warn) } .busy { color: var(--busy) }
.panes {
  display: grid; gap: 12px; grid-template-columns: repeat(auto-fit, minmax(min(380px, 100%), 1fr));
  align-items: start;
}
.panes pre, nav pre {
  margin: 0; max-height: 300px; overflow: auto; padding: 10px 12px; border-radius: 0 0 7px 7px;
  background: #11151a; color: #d5dbe3; color-scheme: dark; font: 12.5px/1.5 var(--mono); white-space: pre-wrap;
  overflow-wrap: anywhere;
}
pre:empty { display: none }
pre .stderr { color: #f0c674 } pre .gap { color: #97a1af; font-style: italic }
`

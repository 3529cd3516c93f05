import { style as relayStyle } from "../../../fleet/relay/page/style.ts"
import { pageHead } from "../../../page/head.ts"

export const style = `${relayStyle}
body { display: grid; grid-template-rows: auto auto minmax(0, 1fr); height: 100vh }
#stop { min-width: 132px; border: 0; background: #bf2a2a; color: #fff; font-weight: 600 }
#stop:disabled { opacity: .4; cursor: default }
.stopped #stop { background: var(--busy); color: var(--card) }
#notice { margin: 0; padding: 8px 24px; background: #bf2a2a; color: #fff }
main { grid-row: 3; grid-template-columns: minmax(0, 1fr) 340px; width: 100%; height: 100%; max-width: none }
main > section { grid-template-rows: auto minmax(0, 1fr); max-height: 100%; min-height: 0 }
#view { position: relative; justify-self: start; align-self: start; overflow: hidden }
canvas { display: block; max-width: 100%; max-height: calc(100vh - 170px) }
.blind canvas, .away canvas { opacity: .3 }
#mark {
  position: absolute; min-width: 12px; min-height: 12px; border-radius: 3px; outline: 3px solid #ff2d95;
  box-shadow: 0 0 0 5px #fff9;
}
#mark.point { border-radius: 50%; translate: -50% -50% }
#actions { max-height: none }
#actions:empty::before { content: "Nothing yet."; display: block; padding: 8px 12px; color: var(--soft) }
.row > .soft { grid-column: 1 / -1 }
@media (max-width: 860px) { body { height: auto } main { grid-template-columns: minmax(0, 1fr) } }
`

export const page = `${pageHead("Farhand watch", style)}
<header><h1>Farhand watch</h1><span id="status" role="status"></span><button id="stop" disabled>Stop</button></header>
<p id="notice" role="alert"></p>
<main>
  <section>
    <div class="title"><h2>Screen</h2><span id="problem" class="warn" role="status"></span></div>
    <div id="view" class="card" hidden><canvas id="screen" aria-label="The machine's screen"></canvas><div id="mark" hidden></div></div>
  </section>
  <section><h2>Actions</h2><div id="actions" class="card list" role="log"></div></section>
</main>
<script type="module" src="page/src/layers/desktop/watch/page/browser/main.ts"></script>
</html>
`

import { spawn } from "node:child_process"
import { once } from "node:events"
import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { condaComponent } from "./cache.ts"
import { freePort } from "./freePort.ts"
import { waitFor } from "./waitFor.ts"

/** A server on 127.0.0.1 with these `location` blocks. It does not need the rig to be running. */
export const startNginx = async (locations: string) => {
  const program = join(await condaComponent("nginx", "nginx", ["nginx"]), "sbin", "nginx")
  const [folder, port] = [mkdtempSync(join(tmpdir(), "farhand-nginx-")), await freePort()]
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${folder};`)
  writeFileSync(
    join(folder, "nginx.conf"),
    `${process.getuid?.() === 0 ? "user root;" : ""} daemon off; master_process off; pid ${folder}/pid; events {}
http { access_log off; ${temporary.join(" ")} server { listen 127.0.0.1:${port}; ${locations} } }`,
  )
  const server = spawn(program, ["-e", "stderr", "-c", join(folder, "nginx.conf")], { stdio: ["ignore", "ignore", 2] })
  const exited = once(server, "exit")
  const url = `http://127.0.0.1:${port}`
  const stop = async () => {
    server.kill()
    await exited
    rmSync(folder, { recursive: true })
  }
  const answers = () => fetch(url, { redirect: "manual" }).then(Boolean, () => false)
  await waitFor("nginx to listen", answers, 30_000).catch((error) => stop().then(() => Promise.reject(error)))
  return { url, [Symbol.asyncDispose]: stop }
}

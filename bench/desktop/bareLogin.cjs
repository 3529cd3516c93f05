// The least that a new Node process can do over SSH: log in, and leave. Its argument is the config's `ssh`, as JSON.
require("node:module").enableCompileCache()
const { readFileSync } = require("node:fs")
const { Client } = require("ssh2")

const { host, port, user, privateKeyPath } = JSON.parse(process.argv[2])
const client = new Client()
// Not `process.exit()`, which can deadlock with V8's compiler threads this early (nodejs/node#54918).
client.on("ready", () => client.destroy())
client.connect({ host, port, username: user, privateKey: readFileSync(privateKeyPath) }).setNoDelay(true)

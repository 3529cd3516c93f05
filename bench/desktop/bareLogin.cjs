// The least that a new Node process can do over SSH: log in, and leave. Its argument is the config's `ssh`, as JSON.
require("node:module").enableCompileCache()
const { readFileSync } = require("node:fs")
const { Client } = require("ssh2")

const { host, port, user, privateKeyPath } = JSON.parse(process.argv[2])
const client = new Client()
client.on("ready", () => process.exit())
client.connect({ host, port, username: user, privateKey: readFileSync(privateKeyPath) }).setNoDelay(true)

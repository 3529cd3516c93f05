// Made-up secrets in the shapes that real tools print. They are made at run time, so no scanner finds one in this file.
import { createHash, generateKeyPairSync } from "node:crypto"

const ALPHANUMERIC = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
const [UPPER, LETTERS, DIGITS, HEX] = [
  ALPHANUMERIC.slice(0, 26),
  ALPHANUMERIC.slice(0, 52),
  "0123456789",
  "0123456789abcdef",
]

/** Each has the `text` that a tool prints, and the `secret`: the part of it that must never be seen. */
export const plantedSecrets = (seed = 1) => {
  let count = 0
  const random = (length, alphabet = ALPHANUMERIC) =>
    [...createHash("shake256", { outputLength: length }).update(`${seed} ${count++}`).digest()]
      .map((byte) => alphabet[byte % alphabet.length])
      .join("")
  const password = () => `${random(7, LETTERS)}4${random(5)}`
  const word = () => random(11, "abcdefghijklmnopqrstuvwxyz")
  const token = () => `${random(20)}7x${random(18)}`
  const filled = (make, ...forms) =>
    forms.map((form) => {
      const secret = make()
      return { secret, text: form.replace("§", secret) }
    })
  const key = (type, options, format, wrap = (pem) => pem) => {
    const pem = generateKeyPairSync(type, options).privateKey.export({ format: "pem", ...format })
    return {
      secret: pem
        .split("\n")
        .findLast((line) => line.length === 64)
        .slice(20),
      text: wrap(pem.trim()),
    }
  }
  const ec = (wrap) => key("ec", { namedCurve: "P-256" }, { type: "pkcs8" }, wrap)
  const armoured = (begin, end) => filled(() => random(64), `${begin}\n${random(64)}\n§\n${random(20)}==\n${end}`)

  return [
    ...filled(
      password,
      "SECRET_KEY=§",
      "SECRET_KEY_BASE=§",
      "DB_PASS=§",
      "PGPASSWORD=§ psql -h db",
      "MYSQL_PWD=§",
      "NPM_TOKEN=§",
      "export API_KEY='§'",
      'declare -x JWT_SECRET="§"',
      "set SMTP_PASSWORD=§",
      '$env:GH_TOKEN = "§"',
      "      - POSTGRES_PASSWORD=§",
      "    POSTGRES_PASSWORD: §",
      "DB_PASSWORD_PROD=§",
      "+ docker run -e ADMIN_PASSWORD=§ app",
      "PASSWORD=ab&§",
      "PASSWORD=ab;§",
      "password: correct horse §",
      "password:                §",
      "password                §",
      "password = §",
      "spring.datasource.password=§",
      "  passphrase: '§'  # of the key",
      "Password : §",
      "Server=db;User Id=sa;Password=§;Encrypt=true",
      "Driver={ODBC};Uid=sa;Pwd=§;",
      "jdbc:mysql://db/app?user=a&password=§&ssl=1",
      '{"password":"§"}',
      '{"body":"{\\"client_secret\\":\\"§\\"}"}',
      "{ apiKey: '§', retries: 3 }",
      "'password' => '§',",
      "define('DB_PASSWORD', '§');",
      'os.environ["API_KEY"] = "§"',
      'password: str = "§"',
      'const password = "§"',
      '<add key="ApiKey" value="§"/>',
      "<password>§</password>",
      '<server username="a" password="§" />',
      '{"name": "DB_PASSWORD", "value": "§"}',
      "    - name: DB_PASSWORD\n      value: §",
      "tool --password §",
      "tool --password=§",
      "tool --api-key '§' --fast",
      'Args: ["--token", "§"]',
      "java -Djavax.net.ssl.keyStorePassword=§ -jar a.jar",
      "curl -u ann:§ https://example.com",
      "mysql -u root -p§ app",
      "sshpass -p § ssh build",
      "docker login -u ann -p §",
      "machine example.com login ann password §",
      "Your temporary password is §",
      "level=info msg=login user=ann password=§ ok=true",
      "Using generated security password: §",
      "requirepass §",
      "API key: §",
      "    SMTP_PASSWORD    REG_SZ    §",
      'Config { password: Some("§") }',
      "root:§@tcp(db:3306)/app",
      "auth=('ann', '§')",
      '{"password":\n"§"}',
      "Password for ann: §",
      "GITHUB_PAT=§",
      "| password | § |",
      "password: |\n  §",
      "ALTER USER ann WITH PASSWORD '§';",
      'user.setPassword("§")',
      'ConvertTo-SecureString "§" -AsPlainText',
      "数据库密码：§",
      "postgres://ann:§@db/app",
      "postgres://ann:p@§@db",
      "redis://:§@cache:6379",
      "mongodb+srv://ann:§@cluster.example.com/a",
      "\x1b[1mpassword\x1b[0m: \x1b[32m§\x1b[0m",
      '\x1b[34;1m"secret"\x1b[0m\x1b[1;39m: \x1b[0m\x1b[0;32m"§"\x1b[0m',
    ),
    ...filled(word, "password: §", "DB_PASS=§", "password=§", "tool --password §", "{'password': '§'}"),
    ...filled(
      token,
      "DefaultEndpointsProtocol=https;AccountName=a;AccountKey=§==;EndpointSuffix=core.windows.net",
      "Endpoint=sb://a/;SharedAccessKeyName=b;SharedAccessKey=§=",
      '    "SecretAccessKey": "§",',
      '    "SessionToken": "§"',
      "aws_secret_access_key = §",
      "> Authorization: Basic §==",
      "Authorization: token §",
      "authorization: Bearer §",
      "X-Api-Key: §",
      "PRIVATE-TOKEN: §",
      "< Set-Cookie: sid=§; HttpOnly",
      "origin  https://§@example.com/a.git (fetch)",
      "//registry.example.com/:_authToken=§",
      '"auth": "§"',
      "    client-key-data: §",
      "    token: §",
      "  oauth_token: §",
      "https://a.example.com/b?sv=1&sig=§%3D",
      "STRIPE_KEY=§",
      "\x1b]8;;https://example.com/?access_token=§\x07link\x1b]8;;\x07",
    ),
    ...filled(
      () => random(36),
      "ghp_§",
      "remote: gho_§.",
      "ghs_§",
      "npm_§",
      "sk_live_§",
      "rk_live_§",
      "whsec_§",
      "shpat_§",
      "lin_api_§",
      "glpat-§",
    ),
    ...filled(() => random(82), "github_pat_§"),
    ...filled(
      () => random(20),
      `sk-§T3BlbkFJ${random(20)}`,
      `xoxb-${random(12, DIGITS)}-${random(12, DIGITS)}-§`,
      `https://hooks.slack.com/services/T${random(8, UPPER)}/B${random(8, UPPER)}/§`,
    ),
    ...filled(() => random(48), "sk-§", "sk-proj-§", "ya29.§", "Incorrect API key provided: sk-§"),
    ...filled(() => random(43), `SG.${random(22)}.§`, `eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.§`),
    ...filled(() => random(32, HEX), "sk-§", "dapi§"),
    ...filled(() => random(93), "sk-ant-api03-§AA", "hvs.§"),
    ...filled(() => random(16, UPPER), "AKIA§", "ASIA§"),
    ...filled(() => random(35), "AIza§"),
    ...filled(() => random(34, LETTERS), "hf_§"),
    ec(),
    ec((pem) => JSON.stringify({ private_key: pem })),
    ec((pem) => JSON.stringify(JSON.stringify({ pem }))),
    ec((pem) => pem.replaceAll("\n", "\r\n")),
    ec((pem) => pem.replaceAll("\n", " ")),
    ec((pem) => pem.replace(/^/gm, "web-1  | 12:00:01 ")),
    ec((pem) => `tls: |\n${pem.replace(/^/gm, "    ")}`),
    ec((pem) =>
      pem
        .split("\n")
        .map((line) => `    '${line}\\n' +`)
        .join("\n"),
    ),
    ec((pem) => pem.slice(0, pem.indexOf("-----END"))),
    key("ec", { namedCurve: "P-256" }, { type: "sec1", cipher: "aes-128-cbc", passphrase: "made up" }),
    ...armoured("-----BEGIN OPENSSH PRIVATE KEY-----", "-----END OPENSSH PRIVATE KEY-----"),
    ...armoured(
      "-----BEGIN PGP PRIVATE KEY BLOCK-----\nComment: made up\n",
      "=AbC1\n-----END PGP PRIVATE KEY BLOCK-----",
    ),
    ...armoured("Private-Lines: 3", "Private-MAC: 0"),
  ]
}

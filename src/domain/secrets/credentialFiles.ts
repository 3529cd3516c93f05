const CREDENTIAL_FILE =
  /^(?:\.env(?:\..+)?|.+\.env|\.envrc|id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][\w-]+)?|[._]netrc|\.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|dev\.vars)|\.?(?:credentials|secrets?)(?:\.(?:json|ya?ml|toml|ini))?|(?:client_secret|service[_-]?account).*\.json|kubeconfig|.+\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate))$/i
const EXAMPLE = /[._-](?:example|sample|template|dist|defaults)(?:\.\w+)?$/i

/** Whether a file of this name usually holds credentials. Its content is not read. */
export const looksLikeCredentialFile = (path: string): boolean => {
  const name = path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1)
  return CREDENTIAL_FILE.test(name) && !EXAMPLE.test(name)
}

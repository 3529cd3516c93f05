import type { IncomingMessage } from "node:http"

const MAX_LENGTH = 16 * 2 ** 20

/** A reply that should be short. A wrong address can lead to a server whose reply never ends. */
export const replyText = async (response: IncomingMessage): Promise<string> => {
  let text = ""
  for await (const chunk of response.setEncoding("utf8")) {
    if ((text += chunk).length > MAX_LENGTH) throw new Error("the answer is too long to be a relay's; check the URL")
  }
  return text
}

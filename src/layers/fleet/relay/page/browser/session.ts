/** The tab's token and the requests that carry it. */

const STORAGE_KEY = "operatorToken"
/** A relay that is frozen keeps its connections open, so only a time limit shows it. */
const ANSWER_MS = 5000

/** The relay answered, and said no. */
export class Refusal extends Error {
  readonly status: number
  constructor(status: number, message: string) {
    super(message)
    this.status = status
  }
}

export const operatorToken = () => sessionStorage.getItem(STORAGE_KEY)

export const setOperatorToken = (token: string | null) =>
  token === null ? sessionStorage.removeItem(STORAGE_KEY) : sessionStorage.setItem(STORAGE_KEY, token)

export interface Request {
  /** Default: the operator's. */
  readonly token?: string | undefined
  /** Makes it a POST. */
  readonly body?: object
  readonly signal?: AbortSignal
}

export const send = async (path: string, { token, body, signal = AbortSignal.timeout(ANSWER_MS) }: Request = {}) => {
  const response = await fetch(path, {
    signal,
    headers: { authorization: `Bearer ${token ?? operatorToken()}`, "content-type": "application/json" },
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  })
  if (response.ok) return response
  const { error } = (await response.json()) as { error: { message: string } }
  throw new Refusal(response.status, error.message)
}

export const call = async <Reply>(path: string, request?: Request) =>
  (await (await send(path, request)).json()) as Reply

export const problemText = (error: unknown) => (error instanceof Refusal ? error.message : "The relay does not answer.")

/** `EventSource` cannot send a token, so the stream is read by hand. */
export async function* events<Event>(path: string, request: Request) {
  const reader = (await send(path, request)).body!.pipeThrough(new TextDecoderStream()).getReader()
  let rest = ""
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const frames = (rest + piece.value).split("\n\n")
    rest = frames.pop() ?? ""
    for (const frame of frames) yield JSON.parse(frame.slice(frame.indexOf("\ndata: ") + 7)) as Event
  }
}

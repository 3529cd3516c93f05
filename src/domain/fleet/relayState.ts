import { join } from "node:path"

/** Where a relay keeps its state unless told otherwise, given Farhand's own state folder. */
export const defaultRelayState = (home: string): string => join(home, "relay")

/** In a relay's state folder. A dispatcher on the same machine reads both, and so needs no config. */
export const OPERATOR_TOKEN_FILE = "operator-token.txt"
export const RELAY_URL_FILE = "relay-url.txt"

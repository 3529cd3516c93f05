/**
 * Where a model alone reads a result's text, `basedOn` is just the observation's id: in DSH, where a program gets the
 * value, and with `mcp --brief`. Scripts parse the text of the command line and of plain MCP, which keeps the object.
 */
import type { PlainSchema } from "../tools/jsonSchema.ts"

const FENCED_OR_CITATION = /<untrusted-content>[^]*?<\/untrusted-content>|^basedOn: \{"observationId":("\w+").*/gm

export const withShortCitations = (text: string): string =>
  text.replace(FENCED_OR_CITATION, (fenced, id) => (id ? `basedOn: ${id}` : fenced))

export const withShortBasedOn = (input: PlainSchema): PlainSchema =>
  input.properties?.basedOn ? { ...input, properties: { ...input.properties, basedOn: { type: "string" } } } : input

/**
 * In DSH a model alone reads a result's text, since a program gets its value. So there `basedOn` is just the
 * observation's id. Scripts parse the text of the command line and of MCP, which keeps the object.
 */
import type { PlainSchema } from "../../tools/jsonSchema.ts"

const FENCED_OR_CITATION = /<untrusted-content>[^]*?<\/untrusted-content>|^basedOn: \{"observationId":("\w+").*/gm

export const withShortCitations = (text: string): string =>
  text.replace(FENCED_OR_CITATION, (fenced, id) => (id ? `basedOn: ${id}` : fenced))

export const withShortBasedOn = (input: PlainSchema): PlainSchema =>
  input.properties?.basedOn ? { ...input, properties: { ...input.properties, basedOn: { type: "string" } } } : input

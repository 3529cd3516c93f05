import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import * as SchemaAST from "effect/SchemaAST"
import * as SchemaIssue from "effect/SchemaIssue"
import { nearest } from "./nearest.ts"
import { redact } from "./secrets/redact.ts"

const MAX_PROBLEMS = 4
const MAX_KEY_LENGTH = 80

type Path = ReadonlyArray<PropertyKey>

const formatIssue = SchemaIssue.makeFormatterStandardSchemaV1()

const formatPath = (path: Path) =>
  path
    .map((key, index) =>
      typeof key === "number" ? `[${key}]` : `${index ? "." : ""}${redact(String(key).slice(0, MAX_KEY_LENGTH))}`,
    )
    .join("")

const fieldsOf = (ast: SchemaAST.AST) => (SchemaAST.isObjects(ast) ? ast.propertySignatures : [])

const hintFor = (key: string, struct: SchemaAST.AST) => {
  const fields = fieldsOf(struct)
  const section = fields.find((field) => fieldsOf(field.type).some((inner) => inner.name === key))
  if (section) return `Did you mean "${String(section.name)}.${key}"?`
  const names = fields.map((field) => String(field.name))
  const guess = nearest(key, names)
  if (guess) return `Did you mean "${guess}"?`
  return names.length === 0 ? "No keys are taken here." : `The keys are: ${names.join(", ")}.`
}

/** The messages hold paths and expectations but never values, which may be secrets. */
const problemsOf = (issue: SchemaIssue.Issue, path: Path): Array<string> => {
  if (issue._tag === "Pointer") return problemsOf(issue.issue, [...path, ...issue.path])
  if (issue._tag === "Encoding") return problemsOf(issue.issue, path)
  if (issue._tag === "UnexpectedKey")
    return [`unknown key "${formatPath(path)}". ${hintFor(String(path.at(-1)), issue.ast)}`]
  if (issue._tag === "MissingKey") return [`"${formatPath(path)}" is required.`]
  if ((issue._tag === "Composite" || issue._tag === "AnyOf") && issue.issues.length > 0) {
    return issue.issues.slice(0, MAX_PROBLEMS).flatMap((inner) => problemsOf(inner, path))
  }
  return formatIssue(issue).issues.map((leaf) => {
    const where = formatPath([...path, ...(leaf.path as Path)])
    return `${where && `${where}: `}${leaf.message.replace(/\.?$/, ".")}`
  })
}

/** Decodes what a person or a model wrote. Unknown keys are refused; the failure is a text for that writer. */
export const decodeStrictly = <S extends Schema.ConstraintDecoder<unknown>>(schema: S) => {
  const decode = Schema.decodeUnknownResult(schema, { onExcessProperty: "error" })
  return (input: unknown): Result.Result<S["Type"], string> =>
    Result.mapError(decode(input), ({ issue }) => [...new Set(problemsOf(issue, []))].slice(0, MAX_PROBLEMS).join(" "))
}

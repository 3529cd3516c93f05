// `pnpm -r` runs a script in several packages at once, and starts each line with the package and the script's name.

const STARTED = /^([^\s:$][^:$]{0,200} [\w:.-]{1,100})\$ (.*)$/

/** Puts each package's lines together, under a banner like npm's and in an order that does not depend on their speed. */
export const withoutPackageLabels = (text: string): string => {
  if (!/^Scope: (?:all )?\d+ (?:of \d+ )?workspace projects$/m.test(text)) return text
  const scripts = new Map<string, Array<string>>()
  const others: Array<string> = []
  let first: number | undefined
  for (const line of text.split("\n")) {
    const end = `${line} `.indexOf(": ")
    const own = end < 0 ? undefined : scripts.get(line.slice(0, end))
    const [, label, command] = (!own && STARTED.exec(line)) || []
    if (own) own.push(line.slice(end + 2).replace(/^(?:Done|Failed)$/, ""))
    else if (label === undefined) others.push(line)
    else {
      first ??= others.length
      if (!scripts.has(label)) scripts.set(label, [])
      scripts.get(label)!.push("", `> ${label}`, `> ${command}`, "")
    }
  }
  const gathered = [...scripts.keys()].toSorted().flatMap((label) => scripts.get(label)!)
  return first === undefined ? text : [others.slice(0, first), gathered, others.slice(first)].flat().join("\n")
}

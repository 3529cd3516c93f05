// What the agent uses of later versions of Node. It is imported before anything else.
import crypto from "node:crypto"

Map.groupBy ??= <Key, Item>(items: Iterable<Item>, keyOf: (item: Item, index: number) => Key) => {
  const groups = new Map<Key, Array<Item>>()
  for (const [index, item] of [...items].entries()) {
    const key = keyOf(item, index)
    if (groups.has(key)) groups.get(key)!.push(item)
    else groups.set(key, [item])
  }
  return groups
}

crypto.hash ??= ((algorithm: string, data: crypto.BinaryLike, encoding: "buffer" | "hex" = "hex") => {
  const digest = crypto.createHash(algorithm).update(data).digest()
  return encoding === "buffer" ? digest : digest.toString(encoding)
}) as typeof crypto.hash

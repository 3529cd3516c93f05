/** Everything from the relay goes into the page as a text node, but for the report that `verdictView` takes in. */

export type Child = Node | string | false | null | undefined | ReadonlyArray<Child>

const flat = (children: ReadonlyArray<Child>): Array<Node | string> =>
  children.flatMap((child) => (Array.isArray(child) ? flat(child) : child ? [child as Node | string] : []))

export const el = <Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: ReadonlyArray<Child>
): HTMLElementTagNameMap[Tag] => {
  const node = Object.assign(document.createElement(tag), { className })
  for (const child of flat(children)) node.append(child)
  return node
}

export const show = (parent: Element, ...children: ReadonlyArray<Child>) => parent.replaceChildren(...flat(children))

export const byId = <Kind extends HTMLElement = HTMLElement>(id: string) => document.getElementById(id) as Kind

/** A button that is off while its work lasts. */
export const button = (label: string, work: () => Promise<unknown>) => {
  const node = el("button", "", label)
  node.addEventListener("click", () => {
    node.disabled = true
    void work().finally(() => (node.disabled = false))
  })
  return node
}

/** Brings a list up to date and leaves each row that is still there in place, so that it keeps the focus. */
export const updateRows = (list: HTMLElement, rows: ReadonlyMap<string, HTMLElement>) => {
  const shown = new Map([...list.querySelectorAll<HTMLElement>(":scope > *")].map((row) => [row.dataset.key, row]))
  for (const [key, row] of shown) if (!rows.has(key ?? "")) row.remove()
  let next = list.firstElementChild
  for (const [key, row] of rows) {
    row.dataset.key = key
    const old = shown.get(key)
    if (old && !old.isEqualNode(row)) {
      old.ariaCurrent = row.ariaCurrent
      for (const [place, part] of Array.from(row.children).entries()) {
        if (!part.isEqualNode(old.children[place] ?? null)) old.children[place]?.replaceWith(part)
      }
    }
    if (old && old === next) next = old.nextElementSibling
    else list.insertBefore(old ?? row, next)
  }
}

/**
 * A driver whose listings and searches also hold what was read from a window's picture, after the tree. A window that
 * its tree describes costs no picture. Only `pictureSteps.ts` can act on such an element.
 */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { Unsupported } from "../../../domain/desktop/errors.ts"
import type { Host } from "../../../domain/desktop/Host.ts"
import { barePartsOf, drawnMenus, withoutBlankPanes } from "../../../domain/desktop/ocr/bareParts.ts"
import { isUnlabelled, PICTURE_TYPES, textOf } from "../../../domain/desktop/ocr/elements.ts"
import { isFromPicture, PICTURE, UNCLEAR_PICTURE, windowIdOf } from "../../../domain/desktop/ocr/keys.ts"
import { mayBeMisread, withLookAlikes, withoutIconAmong } from "../../../domain/desktop/ocr/likeness.ts"
import { GuardFailed } from "../../../domain/desktop/protocol/guard.ts"
import type { Filter, Listing, Look, Sight, Surface } from "../../../domain/desktop/protocol/looks.ts"
import type { DriverOp, OpParams, OpResult } from "../../../domain/desktop/protocol/ops.ts"
import type { Element, Snapshot, WindowRef } from "../../../domain/desktop/protocol/shapes.ts"
import { listingOf } from "../../../domain/desktop/rules/paging.ts"
import { passes } from "../../../domain/desktop/rules/selectors.ts"
import { endOf, isTerminal } from "../../../domain/desktop/terminal.ts"
import type { Driver, RequestOptions } from "../../../services/desktop/Driver.ts"
import type { Ocr } from "../../../services/desktop/Ocr.ts"
import { makePictureReader } from "./pictureReader.ts"
import { driverAt, type Send } from "./requests.ts"

/** For this long, or until the next input, a window that had no bare part is taken to have none still. */
const DESCRIBED_MS = 2000
/** Swing shows a window well before it first paints it. One that stays blank costs a launch this long. */
const FIRST_PAINT = { ms: 3000, everyMs: 150 }
const WHOLE = listingOf({})

const mayFit = ({ controlType, pattern, automationId }: Filter) =>
  pattern === undefined &&
  automationId === undefined &&
  (controlType === undefined || PICTURE_TYPES.some((type) => type.toLowerCase() === controlType.toLowerCase()))

const fitting = (elements: ReadonlyArray<Element>, filter: Filter = {}) => {
  const [exactly, nearly] = [passes(filter), passes(withLookAlikes(filter))]
  const byText = (element: Element) => isUnlabelled(element) && nearly({ ...element, name: element.value ?? "" })
  const withoutIcon = withoutIconAmong(elements.map(({ name }) => name))
  const afterIcon = (element: Element) => nearly({ ...element, name: withoutIcon(element.name) })
  const test = [exactly, nearly, byText].find((one) => elements.some(one)) ?? afterIcon
  return elements.filter(test)
}

const isBlank = ({ source, elements }: Snapshot) => source === PICTURE && !elements.some(isFromPicture)

const under = (elements: ReadonlyArray<Element>, key: string) =>
  elements[0]?.key === key ? elements : elements.filter((one) => one.key === key).map((one) => ({ ...one, depth: 0 }))

export const withPictures = (driver: Driver["Service"], ocr: Ocr["Service"]): Driver["Service"] => {
  const reader = makePictureReader(driver, ocr)
  /** When each window was last listed whole, and whether it had a bare part. */
  const listed = new Map<string, { readonly at: number; readonly isBare: boolean }>()
  const idOf = (host: Host, { window }: Pick<Snapshot, "window">) => `${host.id} ${window.windowId}`

  const pictureOf = Effect.fnUntraced(function* (host: Host, tree: Snapshot, isSubtree = false) {
    const parts = barePartsOf(tree, isSubtree)
    if (!isSubtree) listed.set(idOf(host, tree), { at: yield* Clock.currentTimeMillis, isBare: parts !== undefined })
    return parts && { ...(yield* reader.read(host, tree, parts)), isWhole: parts.isWhole, tree }
  })
  type Picture = Effect.Success<ReturnType<typeof pictureOf>>

  const listAndRead = (host: Host, window: WindowRef) =>
    Effect.flatMap(driverAt(driver, host)("list", { window, ...WHOLE }), (tree) =>
      Effect.map(pictureOf(host, tree), (picture) => ({ tree, picture })),
    )

  /** For an answer that is not the whole tree, and so does not show which parts are bare. */
  const pictureBehind = Effect.fnUntraced(function* (host: Host, part: Pick<Snapshot, "window">) {
    const last = listed.get(idOf(host, part))
    if (last?.isBare === false && (yield* Clock.currentTimeMillis) - last.at < DESCRIBED_MS) return undefined
    const whole = yield* Effect.option(listAndRead(host, { windowId: part.window.windowId }))
    return whole._tag === "Some" ? whole.value.picture : undefined
  })

  const readPopup = (host: Host, windowId: number) =>
    listAndRead(host, { windowId }).pipe(
      Effect.map(({ picture }) => picture?.elements ?? []),
      Effect.orElseSucceed(() => []),
    )

  /** A listing begins with the window's open menus, also where only their pictures show their entries. */
  const menusOver = (host: Host, { popups, elements }: Snapshot) =>
    Effect.map(
      Effect.forEach(
        elements.filter(({ controlType }) => controlType === "Menu").length > drawnMenus(elements, "Menu").length
          ? []
          : popups.filter(({ kind }) => kind === "menu"),
        ({ windowId }) => readPopup(host, windowId),
      ),
      (menus) => menus.flat(),
    )

  /** The page that `listing` asks for, out of `all`. */
  const pageOf = (snapshot: Snapshot, picture: Picture, all: ReadonlyArray<Element>, listing: Listing) => {
    if (picture === undefined) return snapshot
    const { frame, isWhole } = picture
    const elements = all.slice(listing.skip)
    // The driver's note comes last, since a result leaves out all that follows its cause.
    const { note: ofTree, ...rest } = snapshot
    const note = [picture.note, !picture.elements.some(isTerminal) && ofTree].filter(Boolean).join(" ")
    const both: Snapshot = {
      ...rest,
      elements: elements.slice(0, listing.take),
      ...(elements.length > listing.take && { cut: "elements" }),
      ...(picture.picture && { picture: picture.picture }),
      ...(isWhole && (picture.picture || picture.elements.length > 0) && { source: PICTURE }),
      ...(frame !== undefined && { frame }),
      ...(note && { note }),
    }
    return both
  }

  const completed = Effect.fnUntraced(function* (host: Host, snapshot: Snapshot, listing: Listing) {
    const { root, filter, skip } = listing
    if (snapshot.cut) return snapshot
    const isAll = !filter && skip === 0
    const isAnswered = snapshot.elements.length > 0 && !listed.get(idOf(host, snapshot))?.isBare
    if (!isAll && (root || (filter && (isAnswered || !mayFit(filter))))) return snapshot
    const picture = yield* isAll ? pictureOf(host, snapshot, root !== undefined) : pictureBehind(host, snapshot)
    if (picture === undefined) return snapshot
    const { tree, elements, isWhole } = picture
    // A search of the tree finds rows that a listing leaves out, so its own matches are kept.
    const own = filter && skip === 0 ? snapshot.elements : tree.elements.filter(passes(filter ?? {}))
    const kept = isWhole && !filter && elements.length > 0 ? withoutBlankPanes(own, elements) : own
    const menus = !root && (isWhole || drawnMenus(tree.elements, "Menu").length > 0) ? yield* menusOver(host, tree) : []
    const all = [...fitting(menus, filter), ...kept, ...fitting(elements, filter)]
    return pageOf(snapshot, picture, all, listing)
  })

  /** A listing whose root is in the picture. */
  const partOfPicture = Effect.fnUntraced(function* (host: Host, window: WindowRef, listing: Listing, key: string) {
    const { tree, picture } = yield* listAndRead(host, window)
    if (picture?.note !== undefined && !picture.picture) return yield* new Unsupported({ detail: picture.note })
    // An entry of its menu is a part of the window, but what a dialog holds is not.
    const popup = tree.popups.find(({ windowId, kind }) => windowId === windowIdOf({ key }) && kind !== "dialog")
    const elements = under(popup ? yield* readPopup(host, popup.windowId) : (picture?.elements ?? []), key)
    if (elements.length === 0) return yield* new GuardFailed({ reason: "facts", index: 0 })
    return pageOf(tree, picture, fitting(elements, listing.filter), listing)
  })

  const searched = Effect.fnUntraced(function* (host: Host, surface: Surface, params: OpParams<"find">) {
    const { filter, take, enabledOnly } = params
    const picture = enabledOnly && !surface.window.enabled ? undefined : yield* pictureBehind(host, surface)
    const elements = fitting(picture?.elements ?? [], filter).slice(0, take)
    if (!picture || (elements.length === 0 && !picture.isWhole)) return surface
    // Text that is covered or misread has not gone, and a wait must not think so.
    const { nameHolds = "" } = filter
    const mayBeThere =
      picture.isPartial || picture.elements.some(({ name, value = "" }) => mayBeMisread(name || value, nameHolds))
    const isUnsure = elements.length === 0 && mayBeThere
    const found: Surface = isUnsure
      ? { ...surface, source: UNCLEAR_PICTURE, note: picture.note ?? "The picture may still show that text." }
      : {
          window: surface.window,
          source: PICTURE,
          elements,
          ...(surface.inClosedMenus && { inClosedMenus: surface.inClosedMenus }),
        }
    return found
  })

  const withRoot = (listing: Listing | undefined) =>
    listing?.root && isFromPicture(listing.root) ? { ...listing, root: undefined } : listing

  /** The driver is asked for the whole window in place of a root that it does not know. */
  const forDriver = (look: Look): Look => ({
    ...look,
    list: withRoot(look.list),
    owner: look.owner && { ...look.owner, list: withRoot(look.owner.list)! },
  })

  const completedSight = Effect.fnUntraced(function* <A extends Sight>(host: Host, sight: A, look: Look) {
    const one = Effect.fnUntraced(function* (snapshot: Snapshot | undefined, listing: Listing | undefined) {
      if (!snapshot || !listing) return snapshot
      if (!listing.root || !isFromPicture(listing.root)) return yield* completed(host, snapshot, listing)
      const part = partOfPicture(host, { windowId: snapshot.window.windowId }, listing, listing.root.key)
      return yield* Effect.orElseSucceed(part, (): Snapshot => ({ ...snapshot, elements: [] }))
    })
    const snapshot = yield* one(sight.snapshot, look.list)
    const ownerSnapshot = yield* one(sight.ownerSnapshot, look.owner?.list)
    const opened = yield* Effect.forEach(sight.openedSnapshots ?? [], (each) => one(each, look.listOpened))
    return {
      ...sight,
      ...(snapshot && { snapshot }),
      ...(ownerSnapshot && { ownerSnapshot }),
      ...(opened.length > 0 && { openedSnapshots: opened }),
    } as A
  })

  const afterInput = (host: Host) =>
    Effect.andThen(
      Effect.sync(() => listed.clear()),
      reader.noteInput(host),
    )

  const oncePainted = Effect.fnUntraced(function* (host: Host, tree: Snapshot, listing: Listing) {
    const until = (yield* Clock.currentTimeMillis) + FIRST_PAINT.ms
    const window = { windowId: tree.window.windowId }
    let seen = yield* completed(host, tree, listing)
    while (isBlank(seen) && (yield* Clock.currentTimeMillis) < until) {
      yield* Effect.sleep(FIRST_PAINT.everyMs)
      const again = yield* Effect.option(driverAt(driver, host)("list", { window, ...listing }))
      if (again._tag === "None") break
      // As after input, a picture counts only once it has stopped changing.
      yield* reader.noteInput(host)
      seen = yield* completed(host, again.value, listing)
    }
    return seen
  })

  type Handler<Op extends DriverOp> = (
    host: Host,
    params: OpParams<Op>,
    send: Send,
  ) => Effect.Effect<OpResult<Op>, unknown>
  const handlers: { readonly [Op in DriverOp]?: Handler<Op> } = {
    list: (host, { window, ...listing }, send) =>
      listing.root && isFromPicture(listing.root)
        ? partOfPicture(host, window, listing, listing.root.key)
        : Effect.flatMap(send("list", { window, ...listing }), (snapshot) => completed(host, snapshot, listing)),
    find: Effect.fnUntraced(function* (host, params, send) {
      const { surfaces } = yield* send("find", params)
      if (!mayFit(params.filter) || surfaces.some(({ elements, cut }) => elements.length > 0 || cut))
        return { surfaces }
      return { surfaces: yield* Effect.forEach(surfaces, (surface) => searched(host, surface, params)) }
    }),
    look: (host, params, send) =>
      Effect.flatMap(send("look", { ...params, ...forDriver(params) }), (sight) => completedSight(host, sight, params)),
    perform: (host, params, send) =>
      send("perform", { ...params, look: forDriver(params.look) }).pipe(
        Effect.ensuring(afterInput(host)),
        Effect.flatMap((reply) => completedSight(host, reply, params.look)),
      ),
    input: (host, params, send) => Effect.ensuring(send("input", params), afterInput(host)),
    launch: Effect.fnUntraced(function* (host, params, send) {
      const reply = yield* Effect.ensuring(send("launch", params), afterInput(host))
      return reply.snapshot && params.list
        ? { ...reply, snapshot: yield* oncePainted(host, reply.snapshot, params.list) }
        : reply
    }),
    readText: Effect.fnUntraced(function* (host, params, send) {
      if (!isFromPicture(params)) return yield* send("readText", params)
      const windowId = windowIdOf(params)
      const { elements } = yield* partOfPicture(host, { windowId }, { ...WHOLE, take: Infinity }, params.key)
      if (isTerminal(elements[0]!)) {
        const { value = "" } = elements[0]!
        return { text: endOf(value, params.maxLength), truncated: value.length > params.maxLength, fromEnd: true }
      }
      const text = elements.length === 1 ? (elements[0]!.value ?? elements[0]!.name) : textOf(elements)
      return { text: text.slice(0, params.maxLength), truncated: text.length > params.maxLength, inPicture: true }
    }),
    readTable: (_host, params, send) =>
      isFromPicture(params)
        ? Effect.fail(new Unsupported({ detail: "A picture has no cells. read_text gives its rows as lines." }))
        : send("readTable", params),
  }

  const capture = Effect.fnUntraced(function* (host: Host, params: OpParams<"capture">, options?: RequestOptions) {
    const { result, bytes } = yield* driver.request(host, "capture", params, options)
    const snapshot = result.snapshot && params.list && (yield* completed(host, result.snapshot, params.list))
    return { result: { ...result, ...(snapshot && { snapshot }) }, bytes }
  })

  return {
    ...driver,
    request: (host, op, params, options) => {
      if (op === "capture") return capture(host, params as OpParams<"capture">, options) as never
      const handler: Handler<typeof op> | undefined = handlers[op]
      if (handler === undefined) return driver.request(host, op, params, options)
      const send: Send = (op, params) => driverAt(driver, host)(op, params, options)
      // A handler fails only as its operation may.
      return Effect.map(handler(host, params, send), (result) => ({ result, bytes: new Uint8Array() })) as never
    },
  }
}

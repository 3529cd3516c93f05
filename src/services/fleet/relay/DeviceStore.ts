import * as Context from "effect/Context"
import type { Device, Profile } from "../../../domain/fleet/wire/device.ts"
import type { PairRequest } from "../../../domain/fleet/wire/messages.ts"
import type { Step } from "./RunStore.ts"

/** Paired machines, their presence, and pairing codes. Codes and tokens are kept only as hashes. */
export class DeviceStore extends Context.Service<
  DeviceStore,
  {
    /** Makes a random code unless one is given. */
    readonly addCode: (now: number, code?: string) => Step<{ readonly code: string; readonly expiresAt: number }>
    /** Uses the code up and returns the device's token. A refusal leaves the code unused. */
    readonly pair: (request: PairRequest, now: number) => Step<string>
    readonly machineOfToken: (token: string) => Step<string | undefined>
    readonly updateProfile: (machineId: string, update: (profile: Profile) => Profile) => Step
    /**
     * Lets an agent process speak for a machine, unless another does and is online. One that has been seen running beside
     * the other is a copy, and stays refused. `first refusal` comes once for each.
     */
    readonly claim: (machineId: string, instance: string, now: number) => Step<"granted" | "first refusal" | "refused">
    /** `busy`: it was heard from about a lease. */
    readonly seen: (machineId: string, now: number, busy: boolean) => Step
    /** When each paired machine was last busy; 0 for never. */
    readonly busyAt: Step<ReadonlyMap<string, number>>
    /** In pairing order. */
    readonly list: (now: number) => Step<ReadonlyArray<Device>>
    readonly remove: (machineId: string) => Step
    /** Records how many streams of each machine this relay holds. The record lapses unless it is renewed. */
    readonly setStreams: (counts: ReadonlyMap<string, number>, now: number) => Step
    /** Renews this relay's records of the given machines and drops its others. */
    readonly renewStreams: (counts: ReadonlyMap<string, number>, now: number) => Step
    readonly prune: (now: number) => Step
    readonly counts: (now: number) => Step<{ readonly devices: number; readonly codes: number }>
    /** Records the operator token, unless one is on record and `replace` is false. True if it is the one on record. */
    readonly claimOperatorToken: (token: string, replace: boolean) => Step<boolean>
  }
>()("dsh-farhand/DeviceStore") {}

export { insist } from "../client/retry.ts"

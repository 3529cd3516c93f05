export * from "../../../scripts/rig/index.ts"

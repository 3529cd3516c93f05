export * from "../findProgram.ts"

export * from "../replaceFile.ts"

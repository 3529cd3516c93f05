export * from "../workTrees/WorkTreesLive.ts"

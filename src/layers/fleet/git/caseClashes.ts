/** Paths, folders included, that one file system entry would stand for where case and Unicode form are ignored. */
export const caseClashes = (paths: ReadonlyArray<string>): Array<string> => {
  const all = new Set(paths)
  for (const path of all) if (path.includes("/")) all.add(path.slice(0, path.lastIndexOf("/")))
  return [...Map.groupBy(all, (path) => path.normalize().toLowerCase()).values()]
    .filter((same) => same.length > 1)
    .flat()
}

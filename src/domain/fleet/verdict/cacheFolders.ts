// A tool marks its cache with a CACHEDIR.TAG, as cargo and pytest do. The names in there hold hashes and random parts.
const TAG = "/CACHEDIR.TAG"

/** Changed paths, with one entry such as `target/` for all of those in a folder whose tag is among them. */
export const withCachesFolded = (paths: ReadonlyArray<string>): Array<string> => {
  // A tag in the project's own folder, or above it, must not hide the whole project.
  const tags = paths.filter((path) => path.endsWith(TAG) && !path.endsWith(`..${TAG}`))
  const caches = new Set(tags.map((path) => path.slice(0, 1 - TAG.length)))
  const folded = (path: string) => {
    for (let end = path.indexOf("/") + 1; end > 0; end = path.indexOf("/", end) + 1)
      if (caches.has(path.slice(0, end))) return path.slice(0, end)
    return path
  }
  return [...new Set(paths.map(folded))]
}

/**
 * `go test` replays a package's last pass unless an input that it knows has changed, and it does not know a service or
 * a file outside the module. GODEBUG is such an input, though not one of the build, and Go ignores a key that it does not
 * know. The key differs between machines too, since they may share a cache.
 */
export const withoutGoReplays = (godebug: string | undefined, marker: string): string =>
  `${godebug ? `${godebug},` : ""}farhandjob=${marker}`

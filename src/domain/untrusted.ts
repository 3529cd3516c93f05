/** Fences text that came from a screen, a file or a command, so that a model takes it as data. */
export const untrusted = (text: string): string =>
  `<untrusted-content>\n${text.replace(/<(?=\s{0,8}\/?\s{0,8}untrusted-content)/gi, "&lt;")}\n</untrusted-content>`

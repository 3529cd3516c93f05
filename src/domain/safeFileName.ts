const MAX_LENGTH = 60

/** A name that stays inside its folder and is legal on Windows, macOS and Linux, whatever `name` tries. */
export const safeFileName = (name: string): string => {
  const lastSegment = name.split(/[\\/]/).at(-1) ?? ""
  const plain = Array.from(lastSegment.replace(/[^\p{L}\p{N}\p{M} ._()+-]/gu, "_"))
    .slice(-MAX_LENGTH)
    .join("")
    .replace(/^[. ]+|(?<![. ])[. ]+$/g, "")
  if (plain === "") return "file"
  return /^(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]) *(\.|$)/i.test(plain) ? `_${plain}` : plain
}

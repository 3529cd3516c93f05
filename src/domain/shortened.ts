/** Keeps the start and, since failures come last, more of the end. */
export const shortened = (text: string, limit: number): string => {
  if (text.length <= limit) return text
  const head = text.slice(0, limit >> 2)
  const tail = text.slice(head.length - limit)
  return `${head}\n[... ${text.length - limit} characters left out ...]\n${tail}`.toWellFormed()
}

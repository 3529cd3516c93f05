/** No driver knows an element that was read from a picture. Its key says so, and names its window. */

export const pictureKey = (windowId: number, identity: string): string => `ocr:${windowId}:${identity}`

export const isFromPicture = ({ key }: { readonly key: string }): boolean => key.startsWith("ocr:")

export const windowIdOf = ({ key }: { readonly key: string }): number => Number(key.split(":")[1])

/** The `source` of a snapshot or surface whose answer rests on a picture. */
export const PICTURE = "picture"

/** The source of a search that found nothing in a picture which was partly covered, or may be misread. */
export const UNCLEAR_PICTURE = `unclear ${PICTURE}`

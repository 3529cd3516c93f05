/** How each of our pages starts. The empty icon spares the browser a request that would be refused. */
export const pageHead = (title: string, style: string): string => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<link rel="icon" href="data:,">
<style>${style}</style>`

function blankOuterFence(text: string): string {
  const opening = /^\s*(`{3,})[\w ]*(?=\r?\n)/.exec(text);
  const body = text.trimEnd();
  const closing = `\n${opening?.[1]}`;
  if (!opening || body.indexOf(closing, opening[0].length) !== body.length - closing.length) return text;
  return opening[0].replace(/\S/g, ' ') + body.slice(opening[0].length, 1 - closing.length);
}

/**
 * The text with old Mac line ends replaced, and without a code fence around all of it, as a paste from a chat
 * has. Nothing moves, so an offset in the result is an offset in the file.
 */
export function parsableText(text: string): string {
  return blankOuterFence(text.replace(/\r(?!\n)/g, '\n'));
}

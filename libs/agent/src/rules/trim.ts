/** More than a page of `read_file`. */
const MAX_TOOL_OUTPUT = 30_000;

function gap(length: number): string {
  return `\n[… ${length} characters trimmed …]\n`;
}

/** Keeps the start and the end of a text, where a program says what it is doing and how that went. */
export function trimMiddle(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = Math.max(0, Math.floor((length - gap(text.length).length) / 2));
  return (text.slice(0, half) + gap(text.length - 2 * half) + text.slice(text.length - half)).toWellFormed();
}

/** In characters. At about four to a token, one result takes at most a quarter of a small window. */
export function toolOutputLimit(contextWindow: number): number {
  return Math.min(MAX_TOOL_OUTPUT, contextWindow);
}

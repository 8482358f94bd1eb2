/* eslint-disable no-control-regex -- Terminals are steered by control characters. */
import Anser from 'anser';

export type Span = Pick<Anser.AnserJsonEntry, 'content' | 'fg' | 'bg' | 'decorations'>;

const STYLE = /\x1b\[[\d;]*m/g;
const RESET = /^\x1b\[0*[;m]/;
const MAX_CARRIED_STYLES = 8;
/** Titles, links, character sets, and every control sequence but a style. */
const STEERING =
  /\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b\[(?![\d;]*m)[0-?]*[ -/]*[@-~]?|\x1b(?!\[)[ -/]*[0-~]?|[\0-\x08\v\f\x0e-\x1a\x1c-\x1f\x7f]/g;
const TO_FIRST_COLUMN = /\x1b\[[01]?G/g;

/** The sequences that give what follows `text` the style in which it ends. */
export function styleAfter(text: string): string {
  const styles = text.match(STYLE) ?? [];
  const lastReset = styles.findLastIndex((style) => RESET.test(style));
  return styles.slice(Math.max(0, lastReset)).slice(-MAX_CARRIED_STYLES).join('');
}

/** A line that is drawn again after a carriage return, as a progress bar is, shows as it was last drawn. */
export function lastDrawn(line: string): string {
  const drawings = line.replace(TO_FIRST_COLUMN, '\r').split('\r');
  if (drawings.length === 1) return line;
  const last = drawings.findLastIndex((drawing) => withoutEscapes(drawing) !== '');
  if (last < 0) return styleAfter(line);
  return styleAfter(drawings.slice(0, last).join('')) + drawings.slice(last).join('');
}

export function withoutEscapes(text: string): string {
  return text.replace(STEERING, '').replace(STYLE, '');
}

export function spansOf(text: string): Span[] {
  const drawn = text.split('\n').map(lastDrawn).join('\n');
  return Anser.ansiToJson(drawn.replace(STEERING, ''), { remove_empty: true });
}

import { headOf, LIMITS, type TranscriptEntry, type Usage } from '@muster/contracts';
import { lastDrawn, styleAfter } from '../../ui/ansi';

/** What is drawn as one piece. A row that grows is replaced, never changed. */
export interface Row {
  /** Counts from 0, and stays when earlier rows are dropped. */
  key: number;
  type: 'output' | 'prompt' | 'message' | 'thought' | 'diff' | 'note' | 'tool';
  /** For a tool, its input. */
  text: string;
  /** When its last entry was written. */
  at: string;
  tool?: TranscriptEntry['tool'];
  result?: string;
}

const OUTPUT_ROW = { lines: 25, length: 4000 };
/** A longer message goes on in another row, so that only its end is parsed again as it grows. */
const PROSE_ROW_LENGTH = 32_000;
/** A diff, or a tool's input or result, cannot be split, so it is cut. */
export const WHOLE_TEXT_LENGTH = 1_000_000;
/** In characters: what a row and a line cost besides their text. Lines count since a page's height has a limit. */
const WEIGHT = { row: 100, line: 40 };

export function lineCount(text: string): number {
  let lines = 1;
  for (let at = text.indexOf('\n'); at >= 0 && at < text.length - 1; at = text.indexOf('\n', at + 1)) lines++;
  return lines;
}

function weightOf({ type, text, result = '' }: Row): number {
  return WEIGHT.row + text.length + result.length + (type === 'tool' ? 0 : WEIGHT.line * lineCount(text));
}

/** Gives a full row and what is left, or nothing if the text fits one row. */
function splitOutput(text: string): [string, string] | undefined {
  let end = 0;
  for (let lines = 0; lines < OUTPUT_ROW.lines; lines++) {
    const next = text.indexOf('\n', end) + 1;
    if (next === 0 && text.length <= OUTPUT_ROW.length) return undefined;
    if (next === 0 || next > OUTPUT_ROW.length) break;
    end = next;
  }
  if (end === text.length) return undefined;
  const head = end > 0 ? text.slice(0, end) : headOf(text, OUTPUT_ROW.length);
  // A copy, because a slice keeps the whole of its source in memory.
  return [structuredClone(head), styleAfter(head) + text.slice(head.length)];
}

function splitProse(text: string): [string, string] | undefined {
  if (text.length <= PROSE_ROW_LENGTH) return undefined;
  const most = headOf(text, PROSE_ROW_LENGTH);
  const end = ['\n\n', '\n'].map((gap) => most.lastIndexOf(gap)).find((at) => at > PROSE_ROW_LENGTH / 2);
  const head = end === undefined ? most : most.slice(0, end + 1);
  const isInCode = (head.match(/^```/gm)?.length ?? 0) % 2 === 1;
  return [head, (isInCode ? '```\n' : '') + text.slice(head.length)];
}

/** Forgets what a progress bar has drawn over. The last drawing is left alone, since it may be only half there. */
function settled(output: string): string {
  const end = output.lastIndexOf('\r');
  return end < 0 ? output : output.slice(0, end).split('\n').map(lastDrawn).join('\n') + output.slice(end);
}

/** Joins a transcript's entries, which are cut at any character, into rows. */
export class Rows {
  list: Row[] = [];
  /** Roughly the characters held. */
  weight = 0;
  usage: Usage = {};
  private dropped = 0;
  private last?: TranscriptEntry;
  /** The key of the latest call with each id. */
  private readonly calls = new Map<string, number>();

  add(entry: TranscriptEntry): void {
    const { type, text, at, fence } = entry;
    if (this.last && this.last.fence !== fence)
      this.push({ type: 'note', text: `Goes on under lease ${fence}`, at });
    const wasCut = this.last?.type === type && this.last.text.length >= LIMITS.transcriptEntry - 1;
    const end = this.list.at(-1);
    const open = (kind: Row['type']): Row | undefined => (end?.type === kind ? end : undefined);
    this.last = entry;

    switch (type) {
      case 'usage':
        return this.addUsage(entry.usage ?? {});
      case 'stdout':
      case 'stderr':
        return this.flow(
          open('output'),
          { type: 'output', text: settled((open('output')?.text ?? '') + text), at },
          splitOutput,
        );
      case 'message':
      case 'thought':
      case 'prompt':
      case 'note': {
        const row = type === 'message' || type === 'thought' || wasCut ? open(type) : undefined;
        return this.flow(row, { type, text: (row?.text ?? '') + text, at }, splitProse);
      }
      case 'diff':
        return this.extend(open('diff'), { type, text, at });
      case 'tool_call':
        this.extend(wasCut && end?.tool?.id === entry.tool?.id ? end : undefined, {
          type: 'tool',
          text,
          at,
          tool: entry.tool,
        });
        return void this.calls.set(entry.tool?.id ?? '', this.dropped + this.list.length - 1);
      case 'tool_result':
        return this.addResult(entry, wasCut);
    }
  }

  /** Drops the oldest rows until no more than `weight` is left. The last row always stays. */
  trimTo(weight: number): void {
    let count = 0;
    for (; this.weight > weight && count < this.list.length - 1; count++)
      this.weight -= weightOf(this.list[count] as Row);
    this.list.splice(0, count);
    this.dropped += count;
    for (const [id, key] of this.calls) if (key < this.dropped) this.calls.delete(id);
  }

  private addUsage(usage: Usage): void {
    for (const name of Object.keys(usage) as (keyof Usage)[])
      this.usage = { ...this.usage, [name]: (this.usage[name] ?? 0) + (usage[name] ?? 0) };
  }

  private addResult({ text, at, tool }: TranscriptEntry, wasCut: boolean): void {
    const id = tool?.id ?? '';
    const call = this.list[(this.calls.get(id) ?? -1) - this.dropped];
    if (call && (call.result === undefined || wasCut)) {
      const result = headOf((call.result ?? '') + text, WHOLE_TEXT_LENGTH);
      return this.replace(call, { result, at, tool: tool && { ...call.tool, ...tool } });
    }
    this.calls.set(id, this.dropped + this.list.length);
    this.push({ type: 'tool', text: '', result: text, at, tool });
  }

  private flow(open: Row | undefined, row: Omit<Row, 'key'>, split: typeof splitOutput): void {
    for (let rest: string | undefined = row.text, target = open; rest; target = undefined) {
      const [text, next]: [string, string?] = split(rest) ?? [rest];
      if (target) this.replace(target, { ...row, text });
      else this.push({ ...row, text });
      rest = next;
    }
  }

  private extend(open: Row | undefined, row: Omit<Row, 'key'>): void {
    if (open) this.replace(open, { ...row, text: headOf(open.text + row.text, WHOLE_TEXT_LENGTH) });
    else this.push(row);
  }

  private push(content: Omit<Row, 'key'>): void {
    const row = { ...content, key: this.dropped + this.list.length };
    this.list.push(row);
    this.weight += weightOf(row);
  }

  private replace(old: Row, change: Partial<Row>): void {
    const row = { ...old, ...change };
    this.list[old.key - this.dropped] = row;
    this.weight += weightOf(row) - weightOf(old);
  }
}

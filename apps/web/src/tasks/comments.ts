import { headOf } from '@muster/contracts';
import type { DiffLine } from '../ui/diff';

export interface Comment {
  line: DiffLine;
  text: string;
}

export function placeOf({ file, number, isRemoved }: DiffLine): string {
  return `${file}, ${isRemoved ? 'removed ' : ''}line ${number}`;
}

/** All of a review as one request. It quotes each line, since numbers move as the agent edits. */
export function requestOf(overall: string, comments: Comment[]): string {
  const onLines = comments
    .filter(({ text }) => text.trim())
    .sort((a, b) => a.line.file.localeCompare(b.line.file) || a.line.number - b.line.number)
    .map(({ line, text }) => `${placeOf(line)}:\n> ${headOf(line.text.trim(), 200)}\n${text.trim()}`);
  return [overall.trim(), ...onLines].filter(Boolean).join('\n\n');
}

import { headOf } from '@muster/contracts';
import { CHECKBOX, type Checkbox, joinLines, type Line } from '../source/markdown';
import { type Marking, markingOf } from './format';
import { CONTEXT_LENGTH } from './prompt';
import type { Warnings } from './warnings';

const UNSPACED_CHECKBOX = /^[ \t>]*(?:[-*+]|\d{1,9}[.)])?\[[ xX]?\](?![(:[])/;

export function titleOf(lines: readonly Line[]): string | undefined {
  return lines.find(({ heading }) => heading?.level === 1)?.heading?.text.replace(/^Tasks:\s*/i, '');
}

/** Prose as context for a prompt: without rules, spare blank lines, or anything past the limit. */
export function contextOf(lines: readonly Line[]): string {
  const prose = joinLines(lines.filter(({ text }) => !/^[-=*_]{3,}$/.test(text)));
  return headOf(prose.replace(/\n{3,}/g, '\n\n'), CONTEXT_LENGTH);
}

export function warnOfUnreadCheckboxes(lines: readonly Line[], warnings: Warnings): void {
  for (const { text, number, checkbox, owner, isLiteral } of lines) {
    if (!checkbox && !isLiteral && UNSPACED_CHECKBOX.test(text)) {
      warnings.add('Ignored checkboxes that do not begin a list item, as in "- [ ] Task"', `line ${number}`);
    }
    if (checkbox || (owner && isLiteral) || !CHECKBOX.test(text)) continue;
    warnings.add('Ignored checkboxes that are in code or a comment, or indented too far', `line ${number}`);
  }
}

export function tick(
  boxes: readonly { key: string; box: Checkbox }[],
  keys: ReadonlySet<string>,
  text: string,
): Marking {
  const usual = boxes.find(({ box }) => box.state === 'done')?.box.mark;
  const mark = usual && text[usual.start] === 'X' ? 'X' : 'x';
  return markingOf(
    boxes
      .filter(({ key, box }) => keys.has(key) && box.state === 'open')
      .map(({ key, box }) => ({ key, edit: { ...box.mark, text: mark } })),
  );
}

import { headOf } from '@muster/contracts';
import { listed, oneLine } from '../wording';

interface Described {
  id: string;
  title: string;
  body: string;
}

interface Surroundings {
  parent: Described | undefined;
  parts: readonly Described[];
  partsLeftOut: readonly Described[];
}

/** How much a prompt is told of the phase, section or parent around its task. */
export const CONTEXT_LENGTH = 2000;

export function paragraphs(...texts: (string | false | undefined)[]): string {
  return texts.filter(Boolean).join('\n\n');
}

export function labelled(label: string, text: string): string {
  return text && `${label}:\n${text}`;
}

function namesOf(items: readonly Described[]): string {
  return listed(
    items.map(({ title }) => `"${oneLine(title, 100)}"`),
    30,
  );
}

/** A parent runs after its children have done its work, so its prompt asks for a check and not for the work again. */
function briefOf({ parts, partsLeftOut }: Surroundings): string {
  if (parts.length === 0) return 'Do only this task; the others are handled separately.';
  const leftOut =
    partsLeftOut.length > 0
      ? ` These parts were put aside, so leave them undone: ${namesOf(partsLeftOut)}.`
      : '';
  return (
    `This task was split into parts, which are finished: ${namesOf(parts)}.${leftOut} Do not redo them. ` +
    'Check that together they achieve what is described above, and add only what is missing. ' +
    'If nothing is, change nothing and say so.'
  );
}

export function promptOf(item: Described & { state: string }, surroundings: Surroundings): string {
  if (item.state === 'done') return paragraphs(item.title, item.body);
  const { parent } = surroundings;
  return paragraphs(
    item.title,
    item.body,
    parent &&
      labelled(
        'For context, it is one part of this larger task',
        paragraphs(parent.title, headOf(parent.body, CONTEXT_LENGTH)),
      ),
    // Agents that each tick their own box would conflict in the task list.
    `${briefOf(surroundings)} Do not mark it as finished in the task list or tracker that it comes from.`,
  );
}

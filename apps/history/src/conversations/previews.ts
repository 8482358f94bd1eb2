import { assertStorable, headOf, type MessagePart } from '@muster/contracts';

const PREVIEW_LENGTH = 200;

export function previewOf(text: string): string {
  return headOf(text, PREVIEW_LENGTH);
}

function textOf(part: MessagePart): string {
  if (part.type === 'tool-call') return `${part.toolName} ${part.input}`;
  return part.type === 'tool-result' ? part.output : part.text;
}

/** Reasoning comes first in a message and would fill the preview, so it shows only if there is nothing else. */
export function previewOfParts(parts: MessagePart[]): string {
  const spoken = parts.filter(({ type }) => type !== 'reasoning');
  return previewOf((spoken.length > 0 ? spoken : parts).map(textOf).filter(Boolean).join('\n'));
}

/** A call's arguments. They stay text if they are not JSON, or not JSON that Muster would take as input. */
export function argumentsIn(text: string): unknown {
  try {
    const parsed: unknown = JSON.parse(text);
    assertStorable(parsed);
    return parsed;
  } catch {
    return text;
  }
}

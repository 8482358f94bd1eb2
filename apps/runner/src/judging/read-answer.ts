import { checkAgainst, formatPath, LIMITS, messageOf, type Question, storableText } from '@muster/contracts';
import { z } from 'zod';
import { checkDraft } from './check-draft';

const MAX_FAULTS_TOLD = 10;
const MAX_STARTS_TRIED = 50;

export type Reading = { answer: unknown } | { faults: string[] };

/** Models put prose and fences around their JSON. The answer is the object that ends last. */
function findJson(message: string): { value: unknown } | { fault: string } {
  const text = message.slice(0, message.lastIndexOf('}') + 1);
  const atLineStart = [...text.matchAll(/^\{/gm)].map(({ index }) => index).reverse();
  const anywhere = [...text.matchAll(/\{\s*["}]/g)].map(({ index }) => index);
  let fault: string | undefined;
  for (const start of [...atLineStart.slice(0, MAX_STARTS_TRIED), ...anywhere.slice(0, MAX_STARTS_TRIED)]) {
    try {
      return {
        value: JSON.parse(text.slice(start), (_key, value: unknown) =>
          typeof value === 'string' ? storableText(value) : value,
        ),
      };
    } catch (error) {
      fault ??= `It is not valid JSON: ${messageOf(error)}`;
    }
  }
  return { fault: fault ?? 'It holds no JSON object.' };
}

export function readAnswer({ schema, judge }: Question, message: string): Reading {
  if (message.length > LIMITS.answer) return { faults: [`It is longer than ${LIMITS.answer} characters.`] };
  const json = findJson(message);
  if ('fault' in json) return { faults: [json.fault] };
  const checked = checkAgainst(z.fromJSONSchema(schema), json.value);
  const faults = checked.ok
    ? judge === 'planner'
      ? checkDraft(checked.value)
      : []
    : checked.faults.map(({ path, message }) => [formatPath(path), message].filter(Boolean).join(': '));
  return checked.ok && faults.length === 0
    ? { answer: checked.value }
    : { faults: faults.slice(0, MAX_FAULTS_TOLD) };
}

import { lineOf } from '@muster/contracts';

type Fields = Record<string, unknown>;

const SUMMARY_LENGTH = 200;
/** The argument that says most about a call, in the spellings of the built-in agent and of coding agents. */
const TELLING = [
  'command',
  'cmd',
  'pattern',
  'query',
  'path',
  'file_path',
  'url',
  'title',
  'topic',
  'name',
  'description',
];
const EDITS = [
  ['old_text', 'new_text'],
  ['old_string', 'new_string'],
  ['oldText', 'newText'],
] as const;

/** The fields of a text that is one JSON object, with or without a code fence. */
export function fieldsOf(text: string): Fields | undefined {
  const bare = text.trim().replace(/^```(?:json)?\n([^]*)\n```$/, '$1');
  if (!bare.startsWith('{') || !bare.endsWith('}')) return undefined;
  try {
    return JSON.parse(bare) as Fields;
  } catch {
    return undefined;
  }
}

function wordsIn(value: unknown, depth = 0): string[] {
  if (typeof value !== 'object' || value === null) return value === null ? [] : [String(value)];
  return depth > 3
    ? []
    : Object.values(value)
        .slice(0, 10)
        .flatMap((inner) => wordsIn(inner, depth + 1));
}

export function summaryOf(input: string): string {
  const fields = fieldsOf(input);
  const telling = TELLING.map((name) => fields?.[name]).find(Boolean);
  const words = telling ? wordsIn(telling).join(' ') : fields ? wordsIn(fields).join(' · ') : input;
  return lineOf(words.slice(0, 5 * SUMMARY_LENGTH), SUMMARY_LENGTH);
}

/** For a call that replaces text: the change as coloured lines, and its other arguments. */
export function editOf(fields: Fields): { change: string; rest: Fields } | undefined {
  const names = EDITS.find((pair) => pair.every((name) => typeof fields[name] === 'string'));
  if (!names) return undefined;
  const { [names[0]]: before, [names[1]]: after, ...rest } = fields;
  const marked = (text: unknown, colour: number, sign: string): string[] =>
    text
      ? String(text)
          .split('\n')
          .map((line) => `\x1b[${colour}m${sign} ${line}`)
      : [];
  return { change: [...marked(before, 31, '-'), ...marked(after, 32, '+')].join('\n'), rest };
}

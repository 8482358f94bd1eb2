import type { McpServerDefinition, McpServers } from '@muster/contracts';
import { Warnings } from '../formats/warnings';

const SECRET_NAME =
  /(?:key|token|secret|password|passwd|pass|credentials?|auth|authorization|cookie|[-_]pat)$/i;
const SECRET_SHAPES = [
  /\b(?:sk-|sk_live_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza|eyJ)[\w-]{12}/,
  /:\/\/[^\s/:@]{0,200}:[^\s/@]{1,200}@/,
  /(?:key|token|secret|password)"? ?[=:] ?"?[^\s&"]/i,
  /\bBearer +\S/i,
];
const PLACEHOLDER = /(?:\b|_)your[-_ ]|[-_]here\b|^<[^<>]*>$|\bchange_?me\b/i;
const REFERENCE = /\$\{[\w:]+\}|\$\{\w+:-\}/g;

/** Each text of a definition: where it is, the name that it goes by, and the text itself. */
function textsOf(server: McpServerDefinition): { place: string; label: string; text: string }[] {
  const named = (field: string, values: Record<string, string> = {}): ReturnType<typeof textsOf> =>
    Object.entries(values).map(([label, text]) => ({ place: `${field}.${label}`, label, text }));
  if (server.type !== 'stdio')
    return [{ place: 'url', label: '', text: server.url }, ...named('headers', server.headers)];
  const args = (server.args ?? []).map((text, index, all) => {
    const flag = all[index - 1] ?? '';
    return {
      place: `args[${index}]`,
      label: flag.startsWith('--') && !text.startsWith('-') ? flag : '',
      text,
    };
  });
  return [{ place: 'command', label: '', text: server.command }, ...args, ...named('env', server.env)];
}

/** Names the places, never the values. */
export function secretWarnings(servers: McpServers = {}): string[] {
  const warnings = new Warnings();
  for (const [name, server] of Object.entries(servers)) {
    for (const { place, label, text } of textsOf(server)) {
      const literal = text.replace(REFERENCE, '  ');
      const isNamedSecret = SECRET_NAME.test(label) && literal === text && text.length > 5;
      if (PLACEHOLDER.test(literal))
        warnings.add('These look like placeholders, still to be filled in', `${name} ${place}`);
      else if (isNamedSecret || SECRET_SHAPES.some((shape) => shape.test(literal))) {
        warnings.add(
          'These look like secrets, and are stored as written. Use ${VARIABLE} in their place',
          `${name} ${place}`,
        );
      }
    }
  }
  return warnings.lines();
}

import { plainlyDeletes } from './permission-rules';

const PLAIN = String.raw`[\w@%+=:,./*?~^\[\]\u0080-\uffff-]`;
const WORD = String.raw`(?:${PLAIN}|'[^']*'|"[^"$\x60\\]*")+`;
const HARMLESS_REDIRECTION = String.raw`(?:2>&1|[12]?> ?/dev/null)(?![^\s;&|])`;
const TOKEN = new RegExp(String.raw`[ \t]*(?:${HARMLESS_REDIRECTION}|(&&|\|\||[;|\n])|(${WORD}))`, 'y');

const SUBCOMMAND = /^[a-z][\w:-]*$/;
/** By themselves these would allow anything: what they do depends on the word that follows. */
const RUNS_ITS_ARGUMENT =
  /^(.*\/)?(\w*sh|python[\d.]*( -m)?|node|deno( run)?|ruby|perl|php|npx|bunx|uvx|source|\.|(npm|pnpm|yarn|bun|uv|poetry|bundle) (run|exec|dlx))$/;
/** These take a whole command or program as their arguments. */
const WRAPPERS =
  /^(.*\/)?(sudo|doas|env|eval|exec|command|xargs|time|timeout|nice|nohup|watch|ssh|find|awk)$/;

/**
 * The words of each program that a shell line runs. Undefined unless that is all it does: a variable, a
 * substitution, a subshell, a background job or a redirection to a file could hide anything.
 */
export function simpleCommandsIn(line: string): string[][] | undefined {
  const text = line.trim();
  const commands: string[][] = [[]];
  for (TOKEN.lastIndex = 0; TOKEN.lastIndex < text.length;) {
    const token = TOKEN.exec(text);
    if (!token) return undefined;
    const [, separator, word] = token;
    if (separator) commands.push([]);
    if (word) commands.at(-1)?.push(word.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'));
  }
  const found = commands.filter((words) => words.length > 0);
  return found.length > 0 ? found : undefined;
}

/** The words of a prefix. Undefined unless it is the start of one simple command. */
export function wordsOfPrefix(prefix: string): string[] | undefined {
  const commands = simpleCommandsIn(prefix);
  return commands?.length === 1 ? commands[0] : undefined;
}

export function beginsWith(words: readonly string[], prefix: readonly string[]): boolean {
  return prefix.every((word, index) => words[index] === word);
}

function prefixOf(words: string[]): string | undefined {
  const [program = '', first = ''] = words;
  if (WRAPPERS.test(program) || program.includes('=') || plainlyDeletes(words.join(' '))) return undefined;
  let length = SUBCOMMAND.test(first) || (first === '-m' && program.includes('python')) ? 2 : 1;
  if (RUNS_ITS_ARGUMENT.test(words.slice(0, length).join(' '))) {
    if (!/^[^-]/.test(words[length] ?? '')) return undefined;
    length += 1;
  }
  const kept = words.slice(0, length);
  return kept.every((word) => /^[\w@./:+-]+$/.test(word)) ? kept.join(' ') : undefined;
}

/** Prefixes that together cover a shell line, such as `git commit` and `npm run build`. Empty if none is safe to offer. */
export function suggestPrefixes(line: string): string[] {
  const prefixes = (simpleCommandsIn(line) ?? []).map(prefixOf);
  return prefixes.every((prefix) => prefix !== undefined) ? [...new Set(prefixes)] : [];
}

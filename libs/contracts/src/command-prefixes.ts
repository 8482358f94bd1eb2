const PLAIN = String.raw`[\w@%+=:,./*?~^\[\]\u0080-\uffff-]`;
const WORD = String.raw`(?:${PLAIN}|'[^']*'|"[^"$\x60\\]*")+`;
const HARMLESS_REDIRECTION = String.raw`(?:2>&1|[12]?> ?/dev/null)(?![^\s;&|])`;
const TOKEN = new RegExp(String.raw`[ \t]*(?:${HARMLESS_REDIRECTION}|(&&|\|\||[;|\n])|(${WORD}))`, 'y');

/** Programs whose first argument says what they do. */
const SUBCOMMAND = /^[a-z][\w:-]*$/;
const RUNS_A_SCRIPT = /^(npm|pnpm|yarn|bun|uv|poetry) (run|exec)$/;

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

/** Prefixes that together cover a shell line, such as `git commit` and `npm run build`. Empty if none can. */
export function suggestPrefixes(line: string): string[] {
  const prefixes = (simpleCommandsIn(line) ?? []).map(([program = '', ...rest]) => {
    const head = SUBCOMMAND.test(rest[0] ?? '') ? `${program} ${rest[0]}` : program;
    return RUNS_A_SCRIPT.test(head) && SUBCOMMAND.test(rest[1] ?? '') ? `${head} ${rest[1]}` : head;
  });
  return prefixes.every((prefix) => /^[\w ./:+-]+$/.test(prefix)) ? [...new Set(prefixes)] : [];
}

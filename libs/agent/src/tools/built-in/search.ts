import { headOf } from '@muster/contracts';
import { z } from 'zod';
import { defineTool } from '../define-tool';
import type { Tool } from '../tool';
import { type FileScope, findFiles } from './find-files';
import { MAX_FILE_MIB, readTextBytes } from './text-file';
import { withinTimeLimit } from './time-limit';

const MAX_LISTED = 500;
const MAX_MATCHES = 100;
const MATCH_LENGTH = 200;
const SEARCH_SECONDS = 30;
const LEFT_OUT = 'What git ignores is left out, unless path names it.';

const scopeFields = {
  path: z.string().max(4096).optional().describe('A folder or file. Default: the whole working folder.'),
  glob: z.string().max(300).optional().describe('Only files that match, such as *.ts or src/**/*.test.js.'),
};

export function listFilesTool(scope: FileScope): Tool {
  return defineTool({
    name: 'list_files',
    description: `List the files in a folder and all folders below it, one path a line, at most ${MAX_LISTED}. ${LEFT_OUT}`,
    isReadOnly: true,
    input: z.object(scopeFields),
    async run(input, signal) {
      const { files, notes } = await findFiles(scope, input, signal);
      if (files.length === 0) notes.push('No files found.');
      if (files.length > MAX_LISTED) {
        notes.push(`[The ${MAX_LISTED} least deep of ${files.length} files. Narrow it with path or glob.]`);
      }
      const depth = (file: string): number => file.split('/').length;
      const shown = files.sort((a, b) => depth(a) - depth(b)).slice(0, MAX_LISTED);
      return [...shown.sort(), ...notes].join('\n');
    },
  });
}

function matchingLines(text: string, pattern: RegExp, limit: number): string[] {
  const found: string[] = [];
  for (const [index, line] of text.split(/\r?\n/).entries()) {
    const column = line.search(pattern);
    if (column < 0) continue;
    const from = line.length > MATCH_LENGTH ? Math.max(0, column - MATCH_LENGTH / 2) : 0;
    found.push(`${index + 1}: ${from > 0 ? '…' : ''}${headOf(line.slice(from), MATCH_LENGTH)}`);
    if (found.length === limit) break;
  }
  return found;
}

export function searchFilesTool(scope: FileScope): Tool {
  return defineTool({
    name: 'search_files',
    description: `Find the lines of text files that match a regular expression. Gives "path:line: text", at most ${MAX_MATCHES} times. ${LEFT_OUT}`,
    isReadOnly: true,
    input: z.object({
      pattern: z.string().min(1).max(2000).describe('A JavaScript regular expression, tried on each line.'),
      ...scopeFields,
      ignore_case: z.boolean().optional(),
    }),
    async run(input, signal) {
      const pattern = new RegExp(input.pattern, input.ignore_case ? 'i' : '');
      const stopAt = performance.now() + SEARCH_SECONDS * 1000;
      const { files, notes } = await findFiles(scope, input, signal);
      const matches: string[] = [];
      for (const file of files) {
        signal.throwIfAborted();
        if (performance.now() > stopAt) {
          notes.push(`[Stopped after ${SEARCH_SECONDS} s, at ${file}. Narrow it with path or glob.]`);
          break;
        }
        // What cannot be read is passed over: binary files, pipes, and links that lead outside.
        const content = await scope.folder
          .target(file)
          .then(readTextBytes)
          .catch(() => undefined);
        if (!content) continue;
        if (!content.isWhole) notes.push(`[Only the first ${MAX_FILE_MIB} MiB of ${file} were searched.]`);
        const text = new TextDecoder().decode(content.bytes);
        const lines = withinTimeLimit(() => matchingLines(text, pattern, MAX_MATCHES + 1));
        matches.push(...lines.map((line) => `${file}:${line}`));
        if (matches.length > MAX_MATCHES) {
          notes.push(`[The first ${MAX_MATCHES} matches. Narrow it with pattern, path or glob.]`);
          break;
        }
      }
      return [...(matches.length > 0 ? matches.slice(0, MAX_MATCHES) : ['No matches.']), ...notes].join('\n');
    },
  });
}

import { checkAgainst, formatPath, toJsonSchema } from '@muster/contracts';
import type { z } from 'zod';
import type { Intent, Tool, ToolOutput } from './tool';

interface ToolDefinition<S extends z.ZodType> {
  name: string;
  description: string;
  input: S;
  isReadOnly: boolean;
  examine?(input: z.output<S>): Promise<Intent> | Intent;
  /** What it throws is given to the model as an error. */
  run(input: z.output<S>, signal: AbortSignal): Promise<string | ToolOutput>;
}

const SYSTEM_ERRORS: Record<string, string> = {
  ENOENT: 'There is no such file or folder. Use list_files to see what there is.',
  ENOTDIR: 'A part of the path is a file, not a folder.',
  EISDIR: 'That is a folder, not a file.',
  EACCES: 'Permission denied.',
  ELOOP: 'The path leads through a loop of symbolic links.',
  ENAMETOOLONG: 'The path is too long.',
};

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** Models send `null` for an argument that they mean to leave out. */
function withoutNulls(input: unknown): unknown {
  if (typeof input !== 'object' || input === null || Array.isArray(input)) return input ?? {};
  return Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null));
}

export function explain(error: unknown): string {
  return SYSTEM_ERRORS[errorCode(error) ?? ''] ?? (error as Error).message;
}

export function defineTool<S extends z.ZodType>({ input, examine, run, ...about }: ToolDefinition<S>): Tool {
  const { $schema: _dialect, ...inputSchema } = toJsonSchema(input, 'input');
  const parse = (given: unknown): z.output<S> => {
    const checked = checkAgainst(input, withoutNulls(given));
    if (checked.ok) return checked.value;
    const faults = checked.faults.map(({ path, message }) => `${formatPath(path) || 'input'}: ${message}`);
    throw new Error([`Invalid arguments for ${about.name}.`, ...faults].join('\n'));
  };
  return {
    ...about,
    inputSchema,
    async examine(given) {
      try {
        return (await examine?.(parse(given))) ?? {};
      } catch (error) {
        return { fault: explain(error) };
      }
    },
    async call(given, signal) {
      try {
        signal.throwIfAborted();
        const output = await run(parse(given), signal);
        return typeof output === 'string' ? { text: output } : output;
      } catch (error) {
        return { text: signal.aborted ? 'The call was stopped.' : explain(error), isError: true };
      }
    },
  };
}

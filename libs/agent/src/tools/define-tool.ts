import { checkAgainst, formatPath, toJsonSchema } from '@muster/contracts';
import type { z } from 'zod';
import type { Tool, ToolOutput } from './tool';

interface ToolDefinition<S extends z.ZodType> {
  name: string;
  description: string;
  input: S;
  isReadOnly: boolean;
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

export function defineTool<S extends z.ZodType>({ input, run, ...about }: ToolDefinition<S>): Tool {
  const { $schema: _dialect, ...inputSchema } = toJsonSchema(input, 'input');
  return {
    ...about,
    inputSchema,
    async call(given, signal) {
      const checked = checkAgainst(input, withoutNulls(given));
      if (!checked.ok) {
        const faults = checked.faults.map(
          ({ path, message }) => `${formatPath(path) || 'input'}: ${message}`,
        );
        return { text: [`Invalid arguments for ${about.name}.`, ...faults].join('\n'), isError: true };
      }
      try {
        signal.throwIfAborted();
        const output = await run(checked.value, signal);
        return typeof output === 'string' ? { text: output } : output;
      } catch (error) {
        if (signal.aborted) return { text: 'The call was stopped.', isError: true };
        return { text: SYSTEM_ERRORS[errorCode(error) ?? ''] ?? (error as Error).message, isError: true };
      }
    },
  };
}

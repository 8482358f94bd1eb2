import { headOf } from '@muster/contracts';
import { isUtf8 } from 'node:buffer';
import { lstat, mkdir, rmdir, unlink } from 'node:fs/promises';
import { dirname } from 'node:path';
import { z } from 'zod';
import { defineTool, errorCode, explain } from '../define-tool';
import type { Intent, Tool } from '../tool';
import { describeWrite } from './describe-write';
import { replaceText } from './replace-text';
import { MAX_FILE_MIB, readTextBytes, regularFileExists, writeText } from './text-file';
import type { WorkingFolder } from './working-folder';

const PAGE_LINES = 2000;
const PAGE_LENGTH = 24_000;

const path = z.string().min(1).max(4096).describe('Relative to the working folder.');

function pageOf(text: string, firstLine: number, lineCount: number): string {
  const lines = text.split(/(?<=\n)/);
  if (firstLine > lines.length) throw new Error(`The file has only ${lines.length} lines.`);
  let page = '';
  let lastLine = firstLine - 1;
  for (const line of lines.slice(lastLine, lastLine + lineCount)) {
    if (page && page.length + line.length > PAGE_LENGTH) break;
    page += line;
    lastLine++;
  }
  if (page.length > PAGE_LENGTH) {
    page = `${headOf(page, PAGE_LENGTH)}\n[Line ${lastLine} is cut: it has ${page.length} characters.]\n`;
  }
  if (lastLine === lines.length) return page;
  return `${page}[Lines ${firstLine} to ${lastLine} of ${lines.length}. Go on with offset ${lastLine + 1}.]`;
}

/** Nobody is asked to allow a change to a file that is not there. */
function faultIfMissing(path: string): Promise<Intent['fault']> {
  return lstat(path).then(() => undefined, explain);
}

export function readFileTool(folder: WorkingFolder): Tool {
  return defineTool({
    name: 'read_file',
    description: `Read a text file, exactly as it is. A long file comes in pages of at most ${PAGE_LINES} lines, each ending with a note in brackets that says how to go on. To find something in a large file, use search_files first.`,
    isReadOnly: true,
    input: z.object({
      path,
      offset: z.int().min(0).max(1e9).optional().describe('The first line to read, counted from 1.'),
      limit: z.int().min(1).max(1e9).optional().describe('How many lines to read.'),
    }),
    examine: async ({ path }) => ({ path: folder.pathOf(await folder.target(path)) }),
    async run({ path, offset, limit = PAGE_LINES }) {
      const { bytes, isWhole } = await readTextBytes(await folder.target(path));
      if (bytes.length === 0) return '[The file is empty.]';
      const page = pageOf(new TextDecoder().decode(bytes), offset || 1, Math.min(limit, PAGE_LINES));
      return isWhole ? page : `${page}\n[Only the first ${MAX_FILE_MIB} MiB of this file can be read.]`;
    },
  });
}

export function writeFileTool(folder: WorkingFolder): Tool {
  return defineTool({
    name: 'write_file',
    description:
      'Create a text file, or replace all that it holds. Missing folders are made. To change part of a file, use edit_file.',
    isReadOnly: false,
    input: z.object({ path, content: z.string().describe('The whole content of the file.') }),
    async examine({ path: given, content }) {
      const target = await folder.target(given);
      const path = folder.pathOf(target);
      try {
        return {
          path,
          request: describeWrite({ path, overwrites: await regularFileExists(target) }, { content }),
        };
      } catch (error) {
        return { path, fault: explain(error) };
      }
    },
    async run({ path, content }) {
      const target = await folder.target(path);
      const exists = await regularFileExists(target);
      await mkdir(dirname(target), { recursive: true });
      await writeText(target, content);
      return `${exists ? 'Replaced' : 'Created'} ${path} (${Buffer.byteLength(content)} bytes).`;
    },
  });
}

export function editFileTool(folder: WorkingFolder): Tool {
  return defineTool({
    name: 'edit_file',
    description:
      "Replace a piece of text in a file. Read the file first: old_text must match exactly, indentation included, and only once unless replace_all is set. The file's line endings are kept.",
    isReadOnly: false,
    input: z.object({
      path,
      old_text: z.string().min(1).describe('The text to replace, with enough around it to be unique.'),
      new_text: z.string().describe('What takes its place. Empty to remove it.'),
      replace_all: z.boolean().optional().describe('Replace every occurrence.'),
    }),
    async examine({ path: given, ...change }) {
      const target = await folder.target(given);
      const path = folder.pathOf(target);
      return {
        path,
        request: describeWrite({ path, overwrites: true }, change),
        fault: await faultIfMissing(target),
      };
    },
    async run({ path, old_text: oldText, new_text: newText, replace_all: replaceAll = false }) {
      const target = await folder.target(path);
      const { bytes, isWhole } = await readTextBytes(target);
      if (!isWhole) throw new Error(`${path} is larger than ${MAX_FILE_MIB} MiB, too large to edit.`);
      if (!isUtf8(bytes)) throw new Error(`${path} is not UTF-8 text, so an edit would damage it.`);
      const { content, count } = replaceText(bytes.toString(), { oldText, newText, replaceAll });
      await writeText(target, content);
      return `Edited ${path} in ${count} ${count === 1 ? 'place' : 'places'}.`;
    },
  });
}

export function deleteFileTool(folder: WorkingFolder): Tool {
  return defineTool({
    name: 'delete_file',
    description: 'Delete one file or empty folder. For a symbolic link, only the link is deleted.',
    isReadOnly: false,
    input: z.object({ path }),
    async examine({ path: given }) {
      const entry = await folder.entry(given);
      const path = folder.pathOf(entry);
      return {
        path,
        request: { operation: 'delete_file', parameters: { path } },
        fault: await faultIfMissing(entry),
      };
    },
    async run({ path }) {
      const entry = await folder.entry(path);
      if (folder.nameOf(entry) === '') throw new Error('The working folder itself cannot be deleted.');
      const remove = (await lstat(entry)).isDirectory() ? rmdir : unlink;
      await remove(entry).catch((error: unknown) => {
        throw errorCode(error) === 'ENOTEMPTY' ? new Error(`The folder ${path} is not empty.`) : error;
      });
      return `Deleted ${path}.`;
    },
  });
}

import { constants, type Stats } from 'node:fs';
import { open, stat, writeFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { errorCode } from '../define-tool';

export const MAX_FILE_MIB = 16;
const MAX_FILE_BYTES = MAX_FILE_MIB * 1024 * 1024;
/** As much as git looks at to tell binary from text. */
const SNIFFED_BYTES = 8000;
/** The path was checked a moment ago, but a command may since have put a link or a pipe there. */
const SAFELY = constants.O_NOFOLLOW | constants.O_NONBLOCK;

function assertRegular(stats: Stats): void {
  if (stats.isDirectory())
    throw new Error('That is a folder, not a file. Use list_files to see what it holds.');
  if (!stats.isFile()) throw new Error('That is a pipe, socket or device, not a regular file.');
}

/** Reads a text file, or the start of one that is larger than `MAX_FILE_MIB`. */
export async function readTextBytes(path: string): Promise<{ bytes: Buffer; isWhole: boolean }> {
  const stats = await stat(path);
  assertRegular(stats);
  const file = await open(path, constants.O_RDONLY | SAFELY);
  try {
    const start = await file.read(Buffer.alloc(SNIFFED_BYTES), 0, SNIFFED_BYTES, 0);
    if (start.buffer.subarray(0, start.bytesRead).includes(0)) {
      throw new Error(`That is a binary file of ${stats.size} bytes. File tools handle UTF-8 text only.`);
    }
    const bytes = await buffer(
      file.createReadStream({ start: 0, end: MAX_FILE_BYTES - 1, autoClose: false }),
    );
    return { bytes, isWhole: stats.size <= MAX_FILE_BYTES };
  } finally {
    await file.close();
  }
}

export async function regularFileExists(path: string): Promise<boolean> {
  try {
    assertRegular(await stat(path));
    return true;
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return false;
    throw error;
  }
}

/** Writes in place, so that the file keeps its mode. */
export async function writeText(path: string, text: string): Promise<void> {
  await writeFile(path, text, { flag: constants.O_WRONLY | constants.O_CREAT | constants.O_TRUNC | SAFELY });
}

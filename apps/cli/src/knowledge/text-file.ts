import { messageOf } from '@muster/contracts';
import { decodeText } from '@muster/plans';
import { readBytes } from '../plans/source-file';
import { CliError, EXIT } from '../support/exit';

/** The most that one character can take: a line ending of a Windows file in UTF-16. */
const BYTES_PER_CHARACTER = 4;

/** A file that can be read, but is not text that can be kept. */
export class UnsuitableFile extends CliError {
  constructor(
    readonly path: string,
    readonly reason: string,
  ) {
    super(`${path === '-' ? 'Standard input' : path}: ${reason}`, EXIT.badInput);
  }
}

async function readStandardInput(maxBytes: number): Promise<Uint8Array> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) break;
  }
  return Buffer.concat(chunks);
}

/** The text of a file, or of standard input for "-", the same whatever its encoding and line endings. */
export async function readText(path: string, maxLength: number): Promise<string> {
  const maxBytes = (maxLength + 1) * BYTES_PER_CHARACTER;
  const bytes = path === '-' ? await readStandardInput(maxBytes) : await readBytes(path);
  const tooLong = new UnsuitableFile(path, `It is longer than ${maxLength} characters.`);
  const binary = new UnsuitableFile(
    path,
    'It is a binary file, not text. Convert it to text in UTF-8 first.',
  );
  if (bytes.length > maxBytes) throw tooLong;
  let text: string;
  try {
    text = decodeText(bytes).text.replace(/\r\n?/g, '\n');
  } catch (error) {
    throw bytes.includes(0) ? binary : new UnsuitableFile(path, messageOf(error));
  }
  if (text.includes('\0')) throw binary;
  if (text.length > maxLength) throw tooLong;
  return text;
}

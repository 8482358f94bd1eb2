import { DRAFT_LIMITS, messageOf } from '@muster/contracts';
import { decodeText } from '@muster/plans';
import { readBytes } from '../plans/source-file';
import { CliError, EXIT } from '../support/exit';

/** No encoding that is read takes more for a character. */
const MAX_BYTES = DRAFT_LIMITS.description * 4;

const TOO_LONG = `The description is over ${DRAFT_LIMITS.description} characters. Commit it as a file, and name that file in a short one.`;

function refuse(message: string): never {
  throw new CliError(message, EXIT.badInput);
}

async function readInput(): Promise<Uint8Array> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    if ((size += chunk.length) > MAX_BYTES) break;
  }
  return Buffer.concat(chunks);
}

async function textOf(file: string): Promise<string> {
  const bytes = await (file === '-' ? readInput() : readBytes(file));
  if (bytes.length > MAX_BYTES) refuse(TOO_LONG);
  try {
    return decodeText(bytes).text;
  } catch (error) {
    refuse(`Cannot read ${file === '-' ? 'standard input' : file}: ${messageOf(error)}`);
  }
}

/** Standard input is read only when asked for, so that a script that leaves it open does not hang. */
export async function readDescription(words: string[], file: string | undefined): Promise<string> {
  if (file !== undefined && words.length > 0)
    refuse('Give the description in words or with --file, not both.');
  const typed = words.join(' ');
  const source = file ?? (typed === '-' ? typed : undefined);
  const text = (source === undefined ? typed : await textOf(source)).replace(/\r\n?/g, '\n').trim();
  if (text === '') refuse('Describe the change: in words, with --file, or on standard input with "-".');
  if (text.length > DRAFT_LIMITS.description) refuse(TOO_LONG);
  return text;
}

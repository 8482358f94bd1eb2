import { DOCUMENT_LIMITS } from '@muster/contracts';

/** The most that one character can take: a line ending of a Windows file in UTF-16. */
const BYTES_PER_CHARACTER = 4;
const ENCODING_BY_MARK: Record<string, string> = { '255,254': 'utf-16le', '254,255': 'utf-16be' };

function decode(bytes: Uint8Array): string | undefined {
  const encoding = ENCODING_BY_MARK[bytes.subarray(0, 2).join()] ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
  } catch {
    return undefined;
  }
}

/** A file's text, the same whatever its encoding and line endings. */
export async function textIn(file: File): Promise<string> {
  const { length } = DOCUMENT_LIMITS;
  const tooLong = new Error(
    `${file.name} is longer than ${length.toLocaleString('en')} characters. Split it.`,
  );
  if (file.size > (length + 1) * BYTES_PER_CHARACTER) throw tooLong;
  const text = decode(new Uint8Array(await file.arrayBuffer()));
  if (text === undefined || text.includes('\0'))
    throw new Error(`${file.name} is not text. Convert it to text in UTF-8 first.`);
  if (!text.trim()) throw new Error(`${file.name} is empty.`);
  if (text.length > length) throw tooLong;
  return text;
}

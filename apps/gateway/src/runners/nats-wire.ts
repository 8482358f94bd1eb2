// The client side of the NATS protocol (docs.nats.io/reference/reference-protocols/nats-protocol), as far as a
// runner needs it. Nothing that a runner sends is passed on as bytes, so NATS cannot read it differently.

const LONGEST_LINE = 4096;
const CRLF = Buffer.from('\r\n');

export type Command =
  | { op: 'CONNECT'; options: string }
  | { op: 'PING' | 'PONG' }
  | { op: 'SUB'; subject: string; sid: string }
  | { op: 'UNSUB'; sid: string; afterMessages?: number }
  | { op: 'PUB'; subject: string; reply?: string; payload: Buffer };

/** Ends the connection. The message is NATS's own for that case. */
export class ProtocolError extends Error {}

function countIn(text = ''): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new ProtocolError('Parser Error');
}

/** Cuts a stream of bytes into commands, wherever its pieces begin and end. */
export class CommandReader {
  private pieces: Buffer[] = [];
  private length = 0;
  /** No command can be complete with fewer bytes, so a large payload is joined only once. */
  private needed = 0;

  constructor(private readonly maxPayload: number) {}

  read(piece: Buffer): Command[] {
    this.pieces.push(piece);
    this.length += piece.length;
    if (this.length < this.needed) return [];

    let rest = this.pieces.length === 1 ? piece : Buffer.concat(this.pieces);
    const commands: Command[] = [];
    for (;;) {
      const { command, bytes } = this.first(rest);
      if (!command) {
        [this.pieces, this.length, this.needed] = [rest.length > 0 ? [rest] : [], rest.length, bytes];
        return commands;
      }
      commands.push(command);
      rest = rest.subarray(bytes);
    }
  }

  /** The first command and its length, or without one how many bytes it takes at least. */
  private first(data: Buffer): { command?: Command; bytes: number } {
    const lineEnd = data.subarray(0, LONGEST_LINE).indexOf(CRLF);
    if (lineEnd < 0 && data.length >= LONGEST_LINE) throw new ProtocolError('Maximum Control Line Exceeded');
    if (lineEnd < 0) return { bytes: data.length + 1 };

    const line = data.toString('utf8', 0, lineEnd).trim();
    const bytes = lineEnd + CRLF.length;
    const [word = '', ...args] = line.split(/[ \t]+/);
    const op = word.toUpperCase();
    const [first = '', second] = args;
    if (op === 'CONNECT') return { command: { op, options: line.slice(word.length) }, bytes };
    if (op === 'PING' || op === 'PONG') return { command: { op }, bytes };
    if (op === 'SUB' && second && args.length === 2)
      return { command: { op, subject: first, sid: second }, bytes };
    if (op === 'UNSUB')
      return { command: { op, sid: first, afterMessages: second ? countIn(second) : undefined }, bytes };
    // That leaves out headers, in which the gateway vouches for a runner, and queue groups.
    if (op !== 'PUB' || args.length < 2 || args.length > 3)
      throw new ProtocolError('Unknown Protocol Operation');

    const size = countIn(args.at(-1));
    if (size > this.maxPayload) throw new ProtocolError('Maximum Payload Violation');
    const end = bytes + size + CRLF.length;
    if (data.length < end) return { bytes: end };
    if (!data.subarray(bytes + size, end).equals(CRLF)) throw new ProtocolError('Parser Error');
    const reply = args.length === 3 ? second : undefined;
    return {
      command: { op, subject: first, reply, payload: data.subarray(bytes, bytes + size) },
      bytes: end,
    };
  }
}

export interface Delivery {
  subject: string;
  reply?: string;
  data: Uint8Array;
  /** Its code is 503 when nobody listens on the subject of a request. */
  headers?: { code: number };
}

export function encodeMessage(sid: string, { subject, reply, data, headers }: Delivery): Buffer {
  const address = [subject, sid, ...(reply ? [reply] : [])].join(' ');
  if (!headers?.code) return Buffer.concat([Buffer.from(`MSG ${address} ${data.length}\r\n`), data, CRLF]);
  const status = `NATS/1.0 ${headers.code}\r\n\r\n`;
  return Buffer.from(`HMSG ${address} ${status.length} ${status.length}\r\n${status}\r\n`);
}

import { type AnyMessage, DEFAULT_MAX_MESSAGE_BYTES, type Stream } from '@agentclientprotocol/sdk';
import { Readable } from 'node:stream';
import type { TaskProcess } from '../processes';
import type { TranscriptWriter } from './transcript-writer';

/** Agents do print a banner or a stray log line. This many in a row mean that it is no ACP agent. */
const MAX_JUNK_LINES = 200;

export class GarbledError extends Error {}

function parseMessage(line: string): AnyMessage | undefined {
  try {
    const value = JSON.parse(line) as { jsonrpc?: unknown } | null;
    return value?.jsonrpc === '2.0' ? (value as AnyMessage) : undefined;
  } catch {
    return undefined;
  }
}

async function* linesOf(source: Readable): AsyncGenerator<string> {
  let rest = '';
  for await (const chunk of source.setEncoding('utf8') as AsyncIterable<string>) {
    const lines = chunk.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    yield* lines;
    if (rest.length > DEFAULT_MAX_MESSAGE_BYTES) {
      throw new GarbledError(`it printed a line of over ${DEFAULT_MAX_MESSAGE_BYTES / 2 ** 20} MiB`);
    }
  }
  yield rest;
}

/**
 * An agent's standard streams as the SDK's message stream. The SDK's own `ndJsonStream` drops what is not a
 * message, which is often the only clue to a broken agent, and it reads on while the transcript is full.
 */
export class AgentChannel implements Stream {
  readonly readable: Stream['readable'];
  readonly writable: Stream['writable'];
  /** It has printed something, and none of it was ACP. */
  hasOnlyJunk = false;

  constructor(
    agent: TaskProcess,
    private readonly transcript: TranscriptWriter,
  ) {
    this.readable = Readable.toWeb(Readable.from(this.messagesIn(agent.stdout))) as Stream['readable'];
    // A write to an agent that has gone fails quietly: the end of its output says more.
    this.writable = new WritableStream({
      write: (message) => void agent.stdin.write(`${JSON.stringify(message)}\n`),
    });
    agent.stderr.setEncoding('utf8').on('data', (text: string) => {
      transcript.append('stderr', text);
      agent.stderr.pause();
      void transcript.ready().then(() => agent.stderr.resume());
    });
  }

  private async *messagesIn(stdout: Readable): AsyncGenerator<AnyMessage> {
    let hasSpokenAcp = false;
    let junkLines = 0;
    for await (const line of linesOf(stdout)) {
      await this.transcript.ready();
      const message = parseMessage(line);
      if (message) {
        [hasSpokenAcp, junkLines, this.hasOnlyJunk] = [true, 0, false];
        yield message;
      } else if (line.trim() !== '') {
        this.hasOnlyJunk = !hasSpokenAcp;
        this.transcript.append('stdout', `${line}\n`);
        if (++junkLines > MAX_JUNK_LINES)
          throw new GarbledError(`it printed over ${MAX_JUNK_LINES} lines of other text`);
      }
    }
  }
}

import { ReadBuffer, serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import type { Readable, Writable } from 'node:stream';

const STDERR_TAIL = 1000;

export interface Launch {
  file: string;
  args: string[];
  /** To add to an ordinary environment. */
  env: Record<string, string>;
  directory: string;
}

interface ServerProcess {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Rejects if it could not be started. */
  exited: Promise<{ exitCode: number | null; signal: string | null }>;
  /** Ends it and all that it started. */
  stop(): Promise<void>;
}

/** Starts a process that may outlive the run, but never the runner. */
export type SpawnServer = (launch: Launch) => ServerProcess;

/** The SDK's own stdio transport signals only its child, which under `npx` is not the server. */
export class ProcessTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Why the process is gone, once it is. */
  ending?: string;

  private readonly buffer = new ReadBuffer();
  private child?: ServerProcess;
  private stderr = '';

  constructor(
    private readonly launch: Launch,
    private readonly spawn: SpawnServer,
  ) {}

  async start(): Promise<void> {
    const child = (this.child = this.spawn(this.launch));
    child.stdout.on('data', (chunk: Buffer) => this.receive(chunk));
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.stderr = (this.stderr + text).slice(-STDERR_TAIL);
    });
    child.exited.then(
      ({ exitCode, signal }) => {
        const lastWords = this.stderr.trim() && ` Its last output: ${this.stderr.trim()}`;
        this.end(`It ended with ${signal ?? `exit code ${exitCode}`}.${lastWords}`);
      },
      ({ code, message }: NodeJS.ErrnoException) =>
        this.end(code === 'ENOENT' ? `The program "${this.launch.file}" was not found.` : message),
    );
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.child?.stdin.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    this.child?.stdin.end();
    await this.child?.stop();
  }

  private receive(chunk: Buffer): void {
    try {
      this.buffer.append(chunk);
    } catch {
      this.end('It sent a message of more than 10 MiB.');
      return;
    }
    for (;;) {
      try {
        const message = this.buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        // Many servers print a banner or a log among their messages.
      }
    }
  }

  private end(reason: string): void {
    if (this.ending) return;
    this.ending = reason;
    this.onclose?.();
  }
}

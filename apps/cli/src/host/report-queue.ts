import type { Answer, LocalRequest } from '@muster/runner';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { say } from '../support/output';

/** An executor gives up on a request after 5 s. */
const ANSWER_WITHIN_MS = 3000;
const RETRY_MS = 500;
const ATTEMPT_MS = 60_000;
const MOST_WAITING = 10_000;
const MOST_BYTES = 64 * 1024 * 1024;
/** What ends a turn or a run is small, and still gets in when tools' output has used up the bytes. */
const SMALL_BYTES = 4096;
const NOT_NOW = [429, 502, 503, 504];

type Send = (request: LocalRequest, idempotencyKey: string) => Promise<Answer>;

/** Its sender has no more to do. A bind's caller looks for a `session` in the answer. */
const ACCEPTED: Answer = { status: 202, text: JSON.stringify({ ok: true, queued: true, session: {} }) };

/** Runners and executors say each thing once, so it is kept here until the stack has it, and sent in order. */
export class ReportQueue {
  private last: Promise<unknown> = Promise.resolve();
  private waiting = 0;
  private bytes = 0;
  private isStalled = false;
  private readonly closing = new AbortController();

  constructor(private readonly send: Send) {}

  /** Gives the stack's answer if that comes soon. */
  async add(request: LocalRequest): Promise<Answer> {
    const size = Buffer.byteLength(request.body);
    if (this.waiting >= MOST_WAITING || (size > SMALL_BYTES && this.bytes + size > MOST_BYTES))
      return { status: 503, detail: 'The stack is not answering, and the proxy can keep no more for it.' };
    this.waiting++;
    this.bytes += size;
    const delivery = this.last
      .then(() => this.deliver(request))
      .finally(() => {
        this.waiting--;
        this.bytes -= size;
      });
    this.last = delivery;
    const patience = this.isStalled ? 0 : ANSWER_WITHIN_MS;
    const answer = await Promise.race([delivery, sleep(patience, undefined, { ref: false })]);
    if (answer) return answer;
    void delivery.then((late) => {
      if (late && late.status >= 400)
        say(`The stack refused ${request.method} ${request.path} with ${late.status}.`);
    });
    return ACCEPTED;
  }

  /** Waits at most this long for what is left. Gives how many requests were never delivered. */
  async close(patienceMs: number): Promise<number> {
    await Promise.race([this.last, sleep(patienceMs, undefined, { ref: false })]);
    const lost = this.waiting;
    this.closing.abort();
    return lost;
  }

  /** Gives nothing once the queue is closed. */
  private async deliver(request: LocalRequest): Promise<Answer | undefined> {
    const key = randomUUID();
    while (!this.closing.signal.aborted) {
      const attempt = new AbortController();
      const abort = (): void => attempt.abort();
      const timer = setTimeout(abort, ATTEMPT_MS);
      this.closing.signal.addEventListener('abort', abort);
      const answer = await this.send({ ...request, signal: attempt.signal }, key).catch(() => undefined);
      clearTimeout(timer);
      this.closing.signal.removeEventListener('abort', abort);
      const wasStalled = this.isStalled;
      this.isStalled = !answer || NOT_NOW.includes(answer.status);
      if (!this.isStalled) return answer;
      if (!wasStalled) say('The stack is not answering. Events and reports are kept until it does.');
      await sleep(RETRY_MS);
    }
    return undefined;
  }
}

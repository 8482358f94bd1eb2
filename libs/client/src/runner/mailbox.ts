import type { Mail } from '@muster/contracts';
import type { RunContext } from './executor';

/** The messages that people and other agents send to a run. */
export class Mailbox {
  /** Some may have come before this lease began. */
  private mayHoldMail = true;

  /** `after` is the number of the last message that the run has taken in under an earlier lease. */
  constructor(
    private readonly context: Pick<RunContext, 'ask' | 'onNotify'>,
    private after = 0,
  ) {
    context.onNotify(() => (this.mayHoldMail = true));
  }

  /** Gives what is new. It asks the stack only if that has sent word, so it is cheap to call at every step. */
  async check(): Promise<Mail[]> {
    return this.mayHoldMail ? this.read() : [];
  }

  /** Gives what is new, even if word of it is still on its way. For just before the run ends. */
  async read(): Promise<Mail[]> {
    this.mayHoldMail = false;
    const { mail } = await this.context.ask('readMail', { after: this.after });
    const fresh = mail.filter(({ number }) => number > this.after);
    this.after = fresh.at(-1)?.number ?? this.after;
    return fresh;
  }
}

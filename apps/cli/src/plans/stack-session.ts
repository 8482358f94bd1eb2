import { createClient, type MusterClient } from '@muster/client';
import type { PlanSummary } from '@muster/contracts';
import { keepStackUp, startDetachedStack, type StartOptions, stopStack } from '../stack/start';
import { findStack } from '../support/connect';
import { say } from '../support/output';

type SessionOptions = Omit<StartOptions, 'stopWithCaller'>;

const stateKeyOf = ({ id, version }: PlanSummary): string => `${id}/${version}`;

/** The stack that a plan runs on: the one that answers, or else a local one that this command starts. */
export class StackSession {
  private startedAt?: string;
  /** Plans left unfinished by an earlier stack go on by themselves, and are no sign of another user. */
  private leftOver = new Set<string>();
  private staysUp = false;

  constructor(
    /** Undefined until there is a stack. */
    public client: MusterClient | undefined,
    private readonly options: SessionOptions,
  ) {}

  async connect(): Promise<MusterClient> {
    if (this.client) return this.client;
    const now = new Date().toISOString();
    const { started, ...connection } = await startDetachedStack({ ...this.options, stopWithCaller: true });
    this.client = createClient(connection);
    if (started) {
      this.startedAt = now;
      const { items } = await this.client.searchPlans({ status: 'running' });
      this.leftOver = new Set(items.filter(({ createdAt }) => createdAt < now).map(stateKeyOf));
    }
    return this.client;
  }

  /** Lets a stack that this command started outlive it, however the command ends. */
  async keepUp(): Promise<void> {
    this.staysUp = true;
    await keepStackUp();
  }

  async end(): Promise<void> {
    if (!this.startedAt || !this.client) return;
    if (this.staysUp || (await this.isUsedByOthers(this.client, this.startedAt))) {
      await keepStackUp();
      say(`The local stack stays up at ${this.client.connection.url}. Stop it with "muster down".`);
    } else {
      await stopStack();
    }
  }

  /** Another command may have found this stack answering, and started work on it. */
  private async isUsedByOthers(client: MusterClient, since: string): Promise<boolean> {
    const once = { retryForMs: 0 };
    const latest = await Promise.all([
      client.searchPlans({ status: 'running' }, once),
      client.searchRuns({ limit: 50 }, once),
    ]).catch(() => undefined);
    if (!latest) return false;
    const [plans, runs] = latest;
    const loneRuns = runs.items.filter((run) => !run.planId && !run.finishedAt && !run.cancelRequested);
    return (
      plans.items.some((plan) => !this.leftOver.has(stateKeyOf(plan))) ||
      loneRuns.some(({ createdAt }) => createdAt >= since)
    );
  }
}

export async function withSession(
  options: SessionOptions,
  action: (session: StackSession) => Promise<void>,
): Promise<void> {
  const session = new StackSession(await findStack(), options);
  try {
    await action(session);
  } finally {
    await session.end();
  }
}

import type { MusterClient } from '@muster/client';
import { messageOf } from '@muster/contracts';
import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { History } from '../check/evidence';
import type { Rig } from '../rig/rig';
import { PATIENCE_MS, until } from '../until';
import { AGENTS } from './agents';
import type { Ledger } from './ledger';
import { Plans } from './plans';
import { Repository } from './repository';
import { type PlanKind, PROBE_PROJECT, PROJECT, SCHEDULE, WORKER_LIMIT } from './terms';
import { User } from './user';

/** How long each client rests between two of its plans. */
const RESTS_MS = { commands: 500, merges: 1000, agents: 500, spender: 8000 };
const CANARY_POLL_MS = 200;

/** Keeps plans, sub-agents, approvals, merges and a schedule under way. */
export class Workload {
  readonly repository: Repository;
  private readonly user: User;
  private readonly plans: Plans;
  private readonly windingDown = new AbortController();
  private readonly stopping = new AbortController();
  private readonly clients: Promise<void>[] = [];
  private count = 0;

  constructor(
    private readonly rig: Rig,
    private readonly history: History,
    private readonly ledger: Ledger,
  ) {
    setMaxListeners(0, this.stopping.signal);
    this.repository = new Repository(rig.sandbox);
    this.user = new User(rig.connection, history, ledger, this.stopping.signal);
    this.plans = new Plans(ledger, this.repository.path);
  }

  get client(): MusterClient {
    return this.user.client;
  }

  /** `extraRestMs` makes the work lighter. */
  async start(extraRestMs = 0): Promise<void> {
    const { client, user } = this;
    await this.repository.create();
    await client.createProject({ id: PROBE_PROJECT, name: PROBE_PROJECT });
    await client.createProject({ id: PROJECT, name: PROJECT, maxConcurrentWorkers: WORKER_LIMIT });
    await client.applyManifest({ projectId: PROJECT, agents: AGENTS });
    await client.createSchedule({
      projectId: PROJECT,
      id: SCHEDULE.id,
      cron: `*/${SCHEDULE.everySeconds} * * * * *`,
      pauseAfterFailures: 0,
      command: this.ledger.command({ what: 'tick', plan: '-', key: '-', value: '$MUSTER_RUN_ID' }),
    });

    void this.noting(user.followFeed());
    void this.repeat(() => user.answerApprovals(), this.stopping.signal);
    for (const kind of Object.keys(RESTS_MS) as (keyof typeof RESTS_MS)[]) {
      const { signal } = this.windingDown;
      const submitAndFollow = async (): Promise<void> => {
        await user.follow(await user.submit(this.plans[kind](this.nameFor(kind))));
        await sleep(RESTS_MS[kind] + extraRestMs, undefined, { signal }).catch(() => undefined);
      };
      this.clients.push(this.repeat(submitAndFollow, signal));
    }
  }

  /** Resolves once a new plan of one task has run to its end. */
  async runCanary(): Promise<void> {
    const plan = await this.user.submit(this.plans.canary(this.nameFor('canary')), PROBE_PROJECT);
    await this.user.follow(plan, CANARY_POLL_MS);
  }

  /** Starts a task with a timeout and waits until it works. Gives the way to let it finish. */
  async startWitness(): Promise<() => Promise<void>> {
    const name = this.nameFor('witness');
    const plan = await this.user.submit(
      this.plans.witness(name, join(this.rig.sandbox.work, name)),
      PROBE_PROJECT,
    );
    await until(() => this.ledger.read().some((line) => line.plan === name));
    return async () => {
      this.rig.sandbox.write(name, '');
      await Promise.race([this.noting(this.user.follow(plan)), sleep(PATIENCE_MS)]);
    };
  }

  /** Submits no more, and waits for the plans under way for as long as the ledger grows. */
  async windDown(): Promise<void> {
    const since = Date.now();
    this.windingDown.abort();
    const schedule = { projectId: PROJECT, scheduleId: SCHEDULE.id };
    const once = { retryForMs: 0 };
    await until(
      async () => Date.parse((await this.client.getSchedule(schedule, once)).lastRunAt ?? '') > since,
    );
    await until(
      async () => !(await this.client.updateSchedule({ ...schedule, enabled: false }, once)).enabled,
    );

    const ended = Promise.all(this.clients).then(() => true);
    for (let lines = -1; lines < this.ledger.read().length;) {
      lines = this.ledger.read().length;
      if (await Promise.race([ended, sleep(PATIENCE_MS / 2, false)])) return;
    }
  }

  stop(): void {
    this.windingDown.abort();
    this.stopping.abort();
  }

  private nameFor(kind: PlanKind): string {
    return `${kind}-${++this.count}`;
  }

  private async repeat(step: () => Promise<void>, end: AbortSignal): Promise<void> {
    while (!end.aborted) await this.noting(step());
  }

  private async noting(step: Promise<void>): Promise<void> {
    try {
      await step;
    } catch (error) {
      if (this.stopping.signal.aborted) return;
      this.history.refusals.push(messageOf(error));
      await sleep(1000);
    }
  }
}

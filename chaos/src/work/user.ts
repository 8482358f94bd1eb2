import { createClient, type Connection, type MusterClient } from '@muster/client';
import { hasErrorCode, isFinished, type Approval, type Plan, type PlanFileInput } from '@muster/contracts';
import { setTimeout as sleep } from 'node:timers/promises';
import type { History } from '../check/evidence';
import type { Ledger } from './ledger';
import { JOBS, PROJECT } from './terms';

const POLL_MS = 700;

/** Uses the stack through the product's client, with its own retries, and notes all that it is told. */
export class User {
  readonly client: MusterClient;
  private readonly completed = new Set<string>();

  constructor(
    connection: Connection,
    private readonly history: History,
    private readonly ledger: Ledger,
    private readonly signal: AbortSignal,
  ) {
    this.client = createClient(connection, { retryForMs: Infinity });
  }

  async submit(plan: PlanFileInput, projectId: string = PROJECT): Promise<Plan> {
    const created = await this.client.createPlan({ projectId, plan }, { signal: this.signal });
    this.history.plans.push({ id: created.id, name: created.name });
    return created;
  }

  /** Watches a plan to its end, and cancels one that has reached its budget. */
  async follow({ projectId, id: planId }: Plan, everyMs: number = POLL_MS): Promise<void> {
    const { client, signal } = this;
    const cursors = new Map<string, string | undefined>();
    for (;;) {
      await sleep(everyMs, undefined, { signal });
      const { status, tasks } = await client.getPlan({ projectId, planId }, { signal });
      for (const { id: taskId, runId, result, status } of tasks) {
        if (status === 'in-progress' && runId)
          cursors.set(runId, await this.readOn(projectId, runId, cursors.get(runId)));
        if (status !== 'completed' || this.completed.has(taskId)) continue;
        this.completed.add(taskId);
        this.history.results.push({ taskId, runId, summary: result?.summary ?? '' });
      }
      if (isFinished(status)) return;
      if (status === 'paused') await client.cancelPlan({ projectId, planId }, { signal });
    }
  }

  async followFeed(): Promise<void> {
    for await (const { seq, id } of this.client.events({ after: 0 }, { signal: this.signal }))
      this.history.events.push({ seq, id });
  }

  async answerApprovals(): Promise<void> {
    const { signal } = this;
    await sleep(POLL_MS, undefined, { signal });
    const { items } = await this.client.listApprovals({ projectId: PROJECT }, { signal });
    for (const approval of items) await this.answer(approval);
  }

  private async answer({ id, operationDetails }: Approval): Promise<void> {
    const { client, signal } = this;
    const [, plan = '', key = ''] =
      /(?:start|act) (\S+) (\S+)/.exec(String(operationDetails.parameters.command)) ?? [];
    const address = { projectId: PROJECT, approvalId: id };
    const verb = key === JOBS[1] ? 'deny' : 'approve';
    if (verb === 'approve') this.ledger.add({ what: 'approve', plan, key, value: id });
    try {
      const { status } = await client[verb](address, { signal });
      this.history.approvals.push({ id, status });
    } catch (error) {
      // Nobody else answers, so only the end of its run may have closed it.
      const { status } = await client.getApproval(address, { signal });
      if (status !== 'withdrawn') throw error;
    }
  }

  /** Gives the cursor from which to read next time. */
  private async readOn(projectId: string, runId: string, cursor?: string): Promise<string | undefined> {
    try {
      const { items } = await this.client.getTranscript(
        { projectId, runId, cursor },
        { signal: this.signal },
      );
      this.history.entries.push(...items.map((entry) => ({ ...entry, runId })));
      return items.at(-1)?.cursor ?? cursor;
    } catch (error) {
      // A task names its next run before the coordinator has heard of that.
      if (hasErrorCode(error, 'not_found')) return cursor;
      throw error;
    }
  }
}

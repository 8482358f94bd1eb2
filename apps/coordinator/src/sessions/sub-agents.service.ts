import {
  hasErrorCode,
  type internalOperations,
  type Lease,
  MusterError,
  type ParsedInputOf,
  type SpawnRequest,
  type SpawnResult,
  uuidSchema,
} from '@muster/contracts';
import { Database, Outbox, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { AgentsService } from '../agents/agents.service';
import { underLease } from '../leases/lease-rules';
import { Matcher } from '../matching/matcher';
import { RunLifecycle } from '../runs/run-lifecycle';
import { runEvent, type RunRow } from '../runs/run-row';
import { type StoredRun, subAgentRun } from './follow-on-runs';
import { SessionsRepository, type SpawnEntry } from './sessions.repository';
import { SessionsService } from './sessions.service';

/** Each waiting coding agent keeps a process of several hundred megabytes. */
const WAITING_PROCESSES_PER_SLOT = 4;

export type SpawnCall = ParsedInputOf<typeof internalOperations.spawnSubAgents>;

function runIdsOf(entries: SpawnEntry[]): string[] {
  return entries.flatMap((entry) => ('runId' in entry ? entry.runId : []));
}

function resultOf(entry: SpawnEntry, children: RunRow[]): SpawnResult {
  const child = 'runId' in entry ? children.find(({ id }) => id === entry.runId) : undefined;
  return {
    agent_name: entry.agentName,
    run_id: child?.id ?? null,
    status: (child?.status ?? 'failed') as SpawnResult['status'],
    summary: child?.result?.summary ?? '',
    steps: child?.stepCount ?? 0,
    error: 'error' in entry ? entry.error : child?.failure?.message,
    commit: child?.result?.commit,
    base_commit: child?.result?.baseCommit,
  };
}

@Injectable()
export class SubAgentsService {
  constructor(
    private readonly database: Database,
    private readonly repository: SessionsRepository,
    private readonly sessions: SessionsService,
    private readonly agents: AgentsService,
    private readonly lifecycle: RunLifecycle,
    private readonly matcher: Matcher,
    private readonly outbox: Outbox,
  ) {}

  /** Null until every sub-agent has ended and the caller may go on. The caller asks again with the same key. */
  spawn(call: SpawnCall): Promise<SpawnResult[] | null> {
    return this.withParent(call, async (tx, parent) => {
      const known = await this.repository.findSpawn(tx, parent.id, call.callKey);
      const entries = known ?? (await this.startAll(tx, parent, call));
      if (call.keepsProcess) await this.repository.noteAsked(tx, parent.id);
      const children = await this.repository.listChildren(tx, runIdsOf(entries));
      if (children.some(({ finishedAt }) => !finishedAt)) {
        if (call.keepsProcess && parent.place !== 'given-up') await this.setPlace(tx, parent, 'given-up');
        return null;
      }
      if (parent.place === 'given-up') return null; // Another of its calls is still waiting.
      if (parent.place === 'wanted') {
        if (!(await this.repository.roomAround(tx, parent)).hasPlace) return null;
        await this.setPlace(tx, parent, 'held');
      }
      return entries.map((entry) => resultOf(entry, children));
    });
  }

  /** The agent is working again whether there is room or not, so it counts again. */
  stopWaiting({ callKey, ...lease }: Lease & { callKey: string }): Promise<void> {
    return this.withParent(lease, async (tx, parent) => {
      await this.setPlace(tx, parent, 'held');
      await this.lifecycle.cancel(
        tx,
        runIdsOf((await this.repository.findSpawn(tx, parent.id, callKey)) ?? []),
      );
    });
  }

  async setPlace(tx: Transaction, { id }: RunRow, place: 'held' | 'given-up'): Promise<void> {
    const run = await this.repository.setPlace(tx, id, place);
    await this.outbox.add(tx, [runEvent('run.waiting', run, { waitingFor: run.waitingFor })]);
  }

  private withParent<T>(
    lease: Lease,
    action: (tx: Transaction, parent: StoredRun) => Promise<T>,
  ): Promise<T> {
    return this.database.transaction((tx) =>
      this.matcher.matchAfter(tx, async () =>
        action(tx, underLease(lease, await this.repository.findLeased(tx, lease))),
      ),
    );
  }

  private async startAll(tx: Transaction, parent: StoredRun, call: SpawnCall): Promise<SpawnEntry[]> {
    if (parent.request.lineage?.isSubAgent)
      throw new MusterError('forbidden', 'A sub-agent cannot spawn agents.');
    if (parent.cancelRequested) throw new MusterError('invalid_state', 'This run is being cancelled.');
    if (call.keepsProcess && parent.place === 'held') {
      const { slots, waitingRuns } = await this.repository.roomAround(tx, parent);
      if (waitingRuns >= slots * WAITING_PROCESSES_PER_SLOT) {
        throw new MusterError(
          'invalid_state',
          'Too many agents wait on this machine. Do the work yourself, or try later.',
        );
      }
    }

    const entries: SpawnEntry[] = [];
    for (const request of call.agents) {
      const agentName = request.agent_name;
      try {
        entries.push({ agentName, runId: await this.startOne(tx, parent, request, call.startFrom) });
      } catch (error) {
        if (!hasErrorCode(error, 'not_found', 'invalid_state')) throw error;
        entries.push({ agentName, error: error.message });
      }
    }
    await this.repository.saveSpawn(tx, parent.id, call.callKey, entries);
    return entries;
  }

  private async startOne(
    tx: Transaction,
    parent: StoredRun,
    request: SpawnRequest,
    startFrom?: string,
  ): Promise<string> {
    const { projectId } = parent;
    const agent = await this.agents.findByName(tx, projectId, request.agent_name);
    // Models fill optional fields with empty strings.
    const resumes = request.resume_run_id
      ? await this.findEarlier(tx, projectId, agent.id, request.resume_run_id)
      : undefined;
    const id = randomUUID();
    await this.lifecycle.enqueue(tx, [subAgentRun({ id, parent, agent, request, startFrom, resumes })]);
    return id;
  }

  private async findEarlier(
    tx: Transaction,
    projectId: string,
    agentId: string,
    runId: string,
  ): Promise<StoredRun> {
    const earlier = uuidSchema.safeParse(runId).success
      ? await this.sessions.findResumable(tx, projectId, runId)
      : undefined;
    if (earlier?.agentId === agentId && earlier.request.lineage?.isSubAgent) return earlier;
    throw new MusterError(
      'not_found',
      `resume_run_id must be the run_id of an earlier sub-agent run of "${agentId}".`,
    );
  }
}

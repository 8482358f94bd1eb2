import { type Assignment, type Lease, type RunCaller, type RunnerInput } from '@muster/contracts';
import { Database, hashToken, Outbox, SETTINGS, type Transaction } from '@muster/platform';
import { Inject, Injectable } from '@nestjs/common';
import { randomBytes } from 'node:crypto';
import { Standings } from '../approvals/standings';
import { McpServersRepository } from '../manifests/mcp-servers.repository';
import { DecisionsRepository } from '../discussions/decisions.repository';
import { Matcher } from '../matching/matcher';
import { RunnerOrders } from '../matching/runner-orders';
import { ProjectsService } from '../projects/projects.service';
import { RunLifecycle } from '../runs/run-lifecycle';
import { type Ending, runEvent, type RunRow } from '../runs/run-row';
import { RunsRepository } from '../runs/runs.repository';
import type { CoordinatorSettings } from '../settings';
import { composeBriefing } from '../team/briefing';
import { TeamRepository } from '../team/team.repository';
import { toAssignment } from './assignment';
import { afterLostLease, underLease } from './lease-rules';
import { LeasesRepository } from './leases.repository';
import { PassedChecksRepository } from './passed-checks.repository';

/** What runners may do under a lease, and what happens when one ends without a result. */
@Injectable()
export class LeasesService {
  constructor(
    private readonly database: Database,
    private readonly repository: LeasesRepository,
    private readonly passedChecks: PassedChecksRepository,
    private readonly runs: RunsRepository,
    private readonly mcpServers: McpServersRepository,
    private readonly lifecycle: RunLifecycle,
    private readonly matcher: Matcher,
    private readonly orders: RunnerOrders,
    private readonly projects: ProjectsService,
    private readonly standings: Standings,
    private readonly team: TeamRepository,
    private readonly decisions: DecisionsRepository,
    private readonly outbox: Outbox,
    @Inject(SETTINGS) private readonly settings: CoordinatorSettings,
  ) {}

  async start(lease: Lease): Promise<Assignment> {
    const token = randomBytes(32).toString('base64url');
    const assignment = await this.database.transaction(async (tx) => {
      const seconds = this.settings.MUSTER_LEASE_SECONDS;
      const run = underLease(lease, await this.repository.start(tx, lease, seconds, hashToken(token)));
      if (run.cancelRequested) return undefined;
      await this.outbox.add(tx, [runEvent('run.started', run, { runnerId: run.runnerId ?? '' })]);
      const agent = await this.standings.agentOf(tx, run);
      if (run.kind !== 'prompt') return toAssignment(run, agent);
      if (agent && !agent.lastActiveAt) await this.team.markActive(tx, run.projectId, agent.id);
      const mcpServers = await this.mcpServers.definitionsOf(tx, run.projectId);
      const teammates = agent ? await this.team.listAround(tx, agent) : [];
      const decisions = await this.decisions.listLatest(tx, run.projectId);
      const briefing = composeBriefing(agent, teammates, run.project?.knowledge ?? '', decisions);
      return toAssignment(run, agent, { token, mcpServers, briefing });
    });
    // Cancelled between the claim and the start: the work must not begin.
    if (!assignment) await this.finish({ ...lease, outcome: { status: 'cancelled' }, directory: '' });
    return underLease(lease, assignment);
  }

  async finish({ outcome, directory, ...lease }: RunnerInput<'finishRun'>): Promise<void> {
    await this.database.transaction((tx) =>
      this.matcher.matchAfter(tx, async () => {
        const { isFinished, hostname } = underLease(lease, await this.repository.findReportable(tx, lease));
        if (isFinished) return; // The same report again, because our answer was lost.
        if (outcome.status === 'suspended' && (await this.suspend(tx, lease, outcome.secondsLeft))) return;
        const final =
          outcome.status === 'suspended' ? { status: 'cancelled' as const, result: outcome.result } : outcome;
        const place = hostname ? { hostname, directory } : undefined;
        await this.lifecycle.finish(tx, [{ runId: lease.runId, outcome: final, place }]);
      }),
    );
  }

  async findByToken(token: string): Promise<RunCaller | null> {
    return (await this.repository.findByToken(this.database, hashToken(token))) ?? null;
  }

  async reportSteps({ steps, ...lease }: RunnerInput<'reportSteps'>): Promise<void> {
    underLease(lease, await this.repository.setSteps(this.database, lease, steps));
  }

  async reportWaiting({ waitingFor, ...lease }: RunnerInput<'reportWaiting'>): Promise<void> {
    await this.database.transaction(async (tx) => {
      const run = underLease(lease, await this.repository.setWaiting(tx, lease, waitingFor));
      await this.outbox.add(tx, [runEvent('run.waiting', run, { waitingFor })]);
    });
  }

  async reportClone({ status, error, ...lease }: RunnerInput<'reportClone'>): Promise<void> {
    const { projectId, repositoryUrl, branch } = underLease(
      lease,
      await this.repository.findHeld(this.database, lease),
    );
    if (repositoryUrl)
      await this.projects.recordClone(projectId, { url: repositoryUrl, branch }, status, error);
  }

  async recordLanding({ landing, ...lease }: RunnerInput<'recordLanding'>): Promise<{ recorded: boolean }> {
    return underLease(lease, await this.repository.setLanding(this.database, lease, landing));
  }

  async hasPassed({ tree, checkId, ...lease }: RunnerInput<'findPassedCheck'>): Promise<boolean> {
    const { planId } = underLease(lease, await this.repository.findHeld(this.database, lease));
    return planId !== null && this.passedChecks.has({ planId, tree, checkId });
  }

  async recordPassed({ tree, checkId, ...lease }: RunnerInput<'recordPassedCheck'>): Promise<void> {
    const { planId } = underLease(lease, await this.repository.findHeld(this.database, lease));
    if (planId) await this.passedChecks.add({ planId, tree, checkId });
  }

  /** Ends leases that brought no result. Call it inside `Matcher.matchAfter`, with the rows locked. */
  async release(tx: Transaction, runs: RunRow[], { handedBack }: { handedBack: boolean }): Promise<void> {
    if (runs.length === 0) return;
    const endings = new Map<string, Ending>();
    const lost = runs.map((run) => {
      const next = afterLostLease(run, handedBack);
      if ('outcome' in next) endings.set(run.id, { runId: run.id, outcome: next.outcome });
      return { runId: run.id, losses: 'losses' in next ? next.losses : run.losses };
    });
    const requeued = (await this.repository.takeBack(tx, lost)).filter(({ id }) => !endings.has(id));
    const parked = await this.repository.parkAwaitingLeave(
      tx,
      requeued.map(({ id }) => id),
    );
    await this.outbox.add(tx, [
      ...requeued.map((run) => runEvent('run.requeued', run, {})),
      ...parked.map((run) => runEvent('run.waiting', run, { waitingFor: run.waitingFor })),
    ]);
    await this.lifecycle.finish(tx, [...endings.values()]);
    const leases = runs.flatMap(({ id, fence, runnerId }) =>
      runnerId ? [{ runId: id, fence, runnerId }] : [],
    );
    this.orders.pushLeases(tx, 'revoke', leases);
    // A call that a process was waiting on is gone with that process.
    await this.lifecycle.cancelChildrenOf(
      tx,
      runs.filter(({ place }) => place !== 'held').map(({ id }) => id),
    );
  }

  /** False if the run is being cancelled instead. */
  private async suspend(tx: Transaction, lease: Lease, secondsLeft: number | undefined): Promise<boolean> {
    const run = await this.repository.suspend(tx, lease, secondsLeft);
    if (!run) return false;
    await this.outbox.add(tx, [runEvent('run.waiting', run, { waitingFor: run.waitingFor })]);
    // What it waits for may have been quicker than its report.
    await this.runs.wake(tx, [run.id]);
    return true;
  }
}

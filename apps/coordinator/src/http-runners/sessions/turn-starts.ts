import {
  type Demands,
  type ExecutionMode,
  HTTP_RUNNER_CAPABILITY,
  httpIdOf,
  type HttpRun,
  isHttpRunner,
  mergeDemands,
  toHttpDemands,
} from '@muster/contracts';
import { SETTINGS, type Transaction } from '@muster/platform';
import { Inject, Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { RunLifecycle } from '../../runs/run-lifecycle';
import type { RunOrder, StoredRun } from '../../runs/run-row';
import { firstOfSession, resumeObstacle, resumingRun } from '../../sessions/follow-on-runs';
import { SessionsRepository } from '../../sessions/sessions.repository';
import { BlueprintsRepository } from '../blueprints/blueprints.repository';
import type { HttpRunnerSettings } from '../settings';
import { affinityOf } from './affinity';
import { HttpRunsRepository } from './http-runs.repository';
import { HttpSessionsRepository } from './http-sessions.repository';
import type { SessionRow } from './session-row';

export interface Turn {
  type: HttpRun['type'];
  prompt: string;
  executionMode: ExecutionMode;
  agentName?: string;
  projectDir?: string;
  parentId?: string;
  additionalDemands?: Demands;
}

/** Makes the runs of the protocol's sessions. Call it inside `Matcher.matchAfter`. */
@Injectable()
export class TurnStarts {
  constructor(
    private readonly sessions: HttpSessionsRepository,
    private readonly runs: HttpRunsRepository,
    private readonly conversations: SessionsRepository,
    private readonly blueprints: BlueprintsRepository,
    private readonly lifecycle: RunLifecycle,
    @Inject(SETTINGS) private readonly settings: HttpRunnerSettings,
  ) {}

  /** Why a session cannot be resumed now. A protocol runner's run is no obstacle: the resume waits for its end. */
  async obstacleTo(tx: Transaction, session: SessionRow): Promise<string | undefined> {
    const latest = await this.findLatest(tx, session);
    if (!latest || latest.status === 'pending' || isHttpRunner(latest.runnerId ?? '')) return undefined;
    return resumeObstacle(latest, latest);
  }

  /** Gives the new run's UUID. Events name no run, so a session's runs must go one at a time. */
  async begin(tx: Transaction, session: SessionRow, turn: Turn): Promise<string> {
    const { projectId, uuid: sessionUuid } = session;
    const isResume = turn.type === 'resume_session';
    const id = isResume ? randomUUID() : sessionUuid;
    const agentName = turn.agentName ?? session.agentName;
    const agent = agentName
      ? await this.blueprints.find(tx, agentName, { projects: [projectId], preferred: [] })
      : undefined;
    const projectDir = turn.projectDir ?? session.projectDir;

    const latest = await this.findLatest(tx, session);
    const next = latest && resumingRun(id, latest, turn.prompt);
    const order = await this.followingOn(tx, session, {
      ...next,
      id,
      projectId,
      priority: next?.priority ?? 0,
      work: { kind: 'prompt' as const, prompt: turn.prompt, agentId: agent?.id },
      demands: mergeDemands(agent?.definition.demands, turn.additionalDemands),
      // Muster's own runners work the id out from the UUID, unless a client has chosen it.
      env: session.id === httpIdOf('ses', sessionUuid) ? next?.env : { AGENT_SESSION_ID: session.id },
      directory: projectDir ?? undefined,
      lineage: next?.lineage,
      requires: {
        // A parent holds its place while it polls for its child, so at a project's limit it would wait for ever.
        isWorker: false,
        // The protocol leaves it to the runner to find that an agent is unknown.
        ...(agentName && !agent && { capabilities: [HTTP_RUNNER_CAPABILITY] }),
      },
    });
    const isBusy = (await this.runs.listUnfinished(tx, sessionUuid)).length > 0;
    await this.lifecycle.enqueue(tx, [order]);
    if (isBusy) await this.runs.hold(tx, id);
    await this.runs.save(tx, {
      ...turn,
      id,
      sessionUuid,
      isPosted: true,
      agentName,
      projectDir,
      noMatchSeconds: isBusy ? undefined : this.noMatchSecondsOf(order),
    });
    // Whoever polls the session must not take the turn before for this one.
    if (isResume && session.status !== 'pending')
      await this.sessions.update(tx, sessionUuid, {
        status: 'running',
        lastResumedAt: new Date().toISOString(),
      });
    return id;
  }

  /** Lets a resume go that waited for the run before it. Only now is it known where that has left the conversation. */
  async releaseNext(tx: Transaction, sessionUuid: string): Promise<void> {
    const due = await this.runs.findDue(tx, sessionUuid);
    const session = due && (await this.sessions.findByUuid(tx, sessionUuid));
    if (!session) return;
    const order = await this.followingOn(tx, session, due.request);
    await this.runs.release(tx, order, this.noMatchSecondsOf(order));
  }

  /** Adds what a run takes from its session, and from the last run that started. One that never did may have had a wrong tag. */
  private async followingOn(tx: Transaction, session: SessionRow, order: RunOrder): Promise<RunOrder> {
    const { demands, runnerId } = affinityOf(session);
    const earlier = await this.runs.findLastStarted(tx, session.uuid);
    const next = earlier && resumingRun(order.id, earlier, undefined);
    return {
      ...order,
      // Without those tags, a runner that requires matching tags would refuse its own session.
      demands: mergeDemands(demands, order.demands, { tags: earlier?.requirements.demands.tags }),
      workspace: next?.workspace ?? order.workspace,
      lineage: {
        ...firstOfSession(session.uuid),
        ...order.lineage,
        stepCount: earlier?.stepCount ?? 0,
        executorSessionId: next?.lineage?.executorSessionId,
        runnerId,
      },
    };
  }

  private noMatchSecondsOf({ demands }: RunOrder): number | undefined {
    return toHttpDemands(demands) && this.settings.RUN_NO_MATCH_TIMEOUT;
  }

  /** A session made by `POST /sessions` has no run. */
  private findLatest(tx: Transaction, { uuid }: SessionRow): Promise<StoredRun | undefined> {
    return this.conversations.findLatest(tx, uuid);
  }
}

import {
  type Caller,
  hasErrorCode,
  HTTP_RUNNER_LIMITS,
  httpIdOf,
  type HttpInput,
  type HttpOutput,
  MusterError,
} from '@muster/contracts';
import { Database, type Sql, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { Matcher } from '../../matching/matcher';
import { RunLifecycle } from '../../runs/run-lifecycle';
import { BlueprintsRepository } from '../blueprints/blueprints.repository';
import { ProjectChoice, projectsFor } from '../blueprints/project-choice';
import { ClaimsRepository } from '../runners/claims.repository';
import { HttpRunsRepository } from './http-runs.repository';
import { HttpSessionsRepository, type NewSession } from './http-sessions.repository';
import { permitted, type SessionRow, toHttpSession, type Use } from './session-row';

type Address = { caller: Caller; session_id: string };
type Opening = Omit<HttpInput<'createHttpSession'>, 'session_id'> & { session_id?: string };

@Injectable()
export class HttpSessionsService {
  constructor(
    private readonly database: Database,
    private readonly repository: HttpSessionsRepository,
    private readonly runs: HttpRunsRepository,
    private readonly claims: ClaimsRepository,
    private readonly blueprints: BlueprintsRepository,
    private readonly projects: ProjectChoice,
    private readonly lifecycle: RunLifecycle,
    private readonly matcher: Matcher,
  ) {}

  async require({ caller, session_id }: Address, use: Use, sql: Sql = this.database): Promise<SessionRow> {
    return permitted(caller, session_id, await this.repository.find(sql, session_id), use);
  }

  /** For what a runner's token may do only on behalf of a run that it holds. */
  async requireAtWork(address: Address, sql: Sql = this.database): Promise<SessionRow> {
    const { caller } = address;
    const session = await this.require(address, 'speak', sql);
    if (caller.role !== 'runner') return session;
    const held = await this.claims.listHeldBy(sql, caller.name);
    if (held.some(({ sessionUuid }) => sessionUuid === session.uuid)) return session;
    throw new MusterError(
      'forbidden',
      `A runner's token acts for the session "${session.id}" only while it holds a run of it, and "${caller.name}" holds none.`,
    );
  }

  /** A runner's token resumes a session only from a run in the same project: the parent's, if one is named. */
  async requireMayResume(sql: Sql, caller: Caller, session: SessionRow, parentId?: string): Promise<void> {
    const parent = parentId && (await this.requireAtWork({ caller, session_id: parentId }, sql));
    if (caller.role !== 'runner') return;
    const atWork = parent ? [parent] : await this.claims.listHeldBy(sql, caller.name);
    if (atWork.some(({ projectId }) => projectId === session.projectId)) return;
    throw new MusterError(
      'forbidden',
      `A runner's token resumes a session only from a run that it holds in the project "${session.projectId}". Use an operator's token.`,
    );
  }

  /**
   * A new session, in the project of its agent, or else of its parent, or else the caller's usual one.
   * A runner's child is always in its parent's.
   */
  async draft({
    caller,
    session_id,
    parent_session_id,
    project_id,
    agent_name,
    project_dir,
  }: Opening): Promise<NewSession> {
    if (caller.role === 'runner' && parent_session_id === undefined)
      throw new MusterError(
        'forbidden',
        "A runner's token starts only children of its own sessions. Give parent_session_id.",
      );
    const parent =
      parent_session_id === undefined
        ? undefined
        : await this.requireAtWork({ caller, session_id: parent_session_id });
    const named = project_id ?? (caller.role === 'runner' ? parent?.projectId : undefined);
    if (caller.role === 'runner' && named !== parent?.projectId)
      throw new MusterError(
        'forbidden',
        "A runner's token starts a child only in its parent's project. Leave project_id out.",
      );
    const search = { projects: projectsFor(caller, named), preferred: parent ? [parent.projectId] : [] };
    const agent =
      agent_name === undefined ? undefined : await this.blueprints.find(this.database, agent_name, search);
    const uuid = randomUUID();
    return {
      uuid,
      id: session_id ?? httpIdOf('ses', uuid),
      projectId: await this.projects.open(caller, named ?? agent?.projectId ?? parent?.projectId),
      creator: caller.name,
      parentId: parent_session_id,
      executionMode: 'sync',
      agentName: agent_name,
      projectDir: project_dir,
    };
  }

  async insert(tx: Transaction, session: NewSession): Promise<SessionRow> {
    if (!(await this.repository.insert(tx, session)))
      throw new MusterError(
        'already_exists',
        `The session "${session.id}" exists. Resume it, or choose another id.`,
      );
    return (await this.repository.find(tx, session.id)) as SessionRow;
  }

  async create(input: HttpInput<'createHttpSession'>): Promise<HttpOutput<'createHttpSession'>> {
    const draft = await this.draft(input);
    return {
      ok: true,
      project_id: draft.projectId,
      session: toHttpSession(await this.database.transaction((tx) => this.insert(tx, draft))),
    };
  }

  async list(caller: Caller): Promise<HttpOutput<'listHttpSessions'>> {
    return {
      sessions: (await this.repository.list(this.database, caller, HTTP_RUNNER_LIMITS.listed)).map(
        toHttpSession,
      ),
    };
  }

  async get(address: Address): Promise<HttpOutput<'getHttpSession'>> {
    return { session: toHttpSession(await this.require(address, 'steer')) };
  }

  async status(address: Address): Promise<HttpOutput<'getHttpSessionStatus'>> {
    try {
      return { status: (await this.get(address)).session.status };
    } catch (error) {
      if (hasErrorCode(error, 'not_found')) return { status: 'not_existent' };
      throw error;
    }
  }

  async affinity(address: Address): Promise<HttpOutput<'getHttpSessionAffinity'>> {
    const { session_id, executor_session_id, hostname, project_dir, executor_profile } = (
      await this.get(address)
    ).session;
    return { affinity: { session_id, executor_session_id, hostname, project_dir, executor_profile } };
  }

  /** Its runs are stopped first. They stay in Muster's own lists, with their transcripts. */
  remove(address: Address): Promise<HttpOutput<'deleteHttpSession'>> {
    return this.database.transaction((tx) =>
      this.matcher.matchAfter(tx, async () => {
        const { uuid, id, projectId } = await this.require(address, 'steer', tx);
        await this.repository.lockForRemoval(tx, uuid);
        await this.lifecycle.cancel(tx, await this.runs.listUnfinished(tx, uuid));
        const { events, runs } = await this.repository.remove(tx, uuid);
        return {
          ok: true,
          session_id: id,
          project_id: projectId,
          deleted: { session: true, events_count: events, runs_count: runs },
          runs_removed_from_cache: runs,
        };
      }),
    );
  }
}

import {
  type CloneStatus,
  DEFAULT_MAX_CONCURRENT_WORKERS,
  type Input,
  MusterError,
  type Page,
  type Project,
  slugify,
} from '@muster/contracts';
import {
  Database,
  Idempotency,
  Outbox,
  type RequestContext,
  type Sql,
  type Transaction,
} from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { randomBytes } from 'node:crypto';
import { CredentialsService } from '../credentials/credentials.service';
import { Matcher } from '../matching/matcher';
import { type ProjectSettings, ProjectsRepository } from './projects.repository';

function gitConfigAfter(
  current: Project['gitConfig'],
  wanted: Input<'updateProject'>['gitConfig'],
): Project['gitConfig'] {
  if (wanted === undefined) return current;
  if (wanted === null) return null;
  if (current?.url === wanted.url)
    return { ...current, defaultRef: wanted.defaultRef, credentialId: wanted.credentialId };
  return { ...wanted, cloneStatus: 'pending' };
}

@Injectable()
export class ProjectsService {
  constructor(
    private readonly database: Database,
    private readonly repository: ProjectsRepository,
    private readonly idempotency: Idempotency,
    private readonly outbox: Outbox,
    private readonly credentials: CredentialsService,
    private readonly matcher: Matcher,
  ) {}

  create(input: Input<'createProject'>, request: RequestContext): Promise<Project> {
    const { name, description = '', maxConcurrentWorkers = DEFAULT_MAX_CONCURRENT_WORKERS } = input;
    const settings = {
      name,
      description,
      maxConcurrentWorkers,
      status: input.status ?? 'active',
      folder: input.folder ?? '.',
      knowledge: input.knowledge ?? '',
      gitConfig: gitConfigAfter(null, input.gitConfig),
    };
    const id = input.id ?? slugify(name, 'project');

    return this.idempotency.once(request, input, async (tx) => {
      await this.credentials.checkGitConfig(tx, input.gitConfig);
      let project = await this.repository.insert(tx, { id, ...settings });
      // Names need not be unique, so an id that we chose gives way.
      if (!input.id) {
        project ??= await this.repository.insert(tx, {
          id: `${id}-${randomBytes(4).toString('hex')}`,
          ...settings,
        });
      }
      if (!project) throw new MusterError('already_exists', `The project "${id}" exists. Choose another id.`);
      await this.outbox.add(tx, [{ type: 'project.created', projectId: project.id, data: project }]);
      return project;
    });
  }

  list({ cursor, limit }: Input<'listProjects'>): Promise<Page<Project>> {
    return this.repository.list(this.database, cursor, limit);
  }

  async get(projectId: string, sql: Sql = this.database, options?: { lock: boolean }): Promise<Project> {
    const project = await this.repository.find(sql, projectId, options);
    if (project) return project;
    throw new MusterError(
      'not_found',
      `There is no project "${projectId}". Check the id, or create the project first.`,
    );
  }

  update({ projectId, gitConfig, ...changes }: Input<'updateProject'>): Promise<Project> {
    return this.database.transaction((tx) =>
      // A higher worker limit, or the end of a pause, lets waiting runs start.
      this.matcher.matchAfter(tx, async () => {
        const project = await this.get(projectId, tx, { lock: true });
        await this.credentials.checkGitConfig(tx, gitConfig);
        await this.checkArchiving(tx, project, { gitConfig, ...changes });
        return this.save(tx, {
          ...project,
          ...changes,
          gitConfig: gitConfigAfter(project.gitConfig, gitConfig),
        });
      }),
    );
  }

  /** A plan may name a repository other than its project's; reports about that one are left out. */
  async recordClone(
    projectId: string,
    { url, branch }: { url: string; branch: string },
    status: CloneStatus,
    error?: string,
  ): Promise<void> {
    await this.database.transaction(async (tx) => {
      const project = await this.get(projectId, tx, { lock: true });
      const before = project.gitConfig;
      if (before?.url !== url) return;
      const lastSyncedAt = status === 'ready' ? new Date().toISOString() : before.lastSyncedAt;
      const settings = {
        ...project,
        gitConfig: { ...before, cloneStatus: status, cloneError: error, lastSyncedAt, currentRef: branch },
      };
      // Each fetch is reported, and only a change of status is news.
      await (before.cloneStatus === status ? this.repository.update(tx, settings) : this.save(tx, settings));
    });
  }

  private async checkArchiving(
    tx: Transaction,
    { id, status }: Project,
    { status: wanted = status, ...others }: Omit<Input<'updateProject'>, 'projectId'>,
  ): Promise<void> {
    if (wanted !== 'archived') return;
    if (status === 'archived' && Object.values(others).some((value) => value !== undefined))
      throw new MusterError(
        'invalid_state',
        `The project "${id}" is archived. Set its status to active first.`,
      );
    if (status !== 'archived' && (await this.repository.isBusy(tx, id)))
      throw new MusterError(
        'invalid_state',
        `The project "${id}" has unfinished runs or open approvals. Let them end, or cancel them, first.`,
      );
  }

  private async save(tx: Transaction, settings: ProjectSettings): Promise<Project> {
    const project = await this.repository.update(tx, settings);
    await this.outbox.add(tx, [{ type: 'project.updated', projectId: project.id, data: project }]);
    return project;
  }
}

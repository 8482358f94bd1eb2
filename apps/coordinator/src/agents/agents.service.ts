import {
  ACP_PROFILES,
  type Agent,
  type AgentDefinition,
  didYouMean,
  type Fault,
  type Input,
  MusterError,
  type Page,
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
import { ProjectsService } from '../projects/projects.service';
import { AgentsRepository } from './agents.repository';
import { reportingFault } from './reporting-lines';

/** The names that were there before a save, and those that it added or changed. */
export interface Saved {
  existing: string[];
  changed: string[];
}

@Injectable()
export class AgentsService {
  constructor(
    private readonly database: Database,
    private readonly repository: AgentsRepository,
    private readonly projects: ProjectsService,
    private readonly idempotency: Idempotency,
    private readonly outbox: Outbox,
  ) {}

  create(input: Input<'createAgent'>, request: RequestContext): Promise<Agent> {
    const { projectId, id: chosenId, ...definition } = input;
    const id = chosenId ?? (definition.name && slugify(definition.name, 'agent'));
    if (!id) throw MusterError.fromFaults([{ path: 'id', message: 'Give the agent an id or a name.' }]);

    return this.idempotency.once(request, input, async (tx) => {
      await this.projects.get(projectId, tx, { lock: true });
      const agent = await this.repository.insert(tx, projectId, id, definition);
      if (!agent) throw new MusterError('already_exists', `The agent "${id}" exists. Choose another id.`);
      await this.checkAndAnnounce(tx, projectId, [id], () => 'reportsTo');
      return agent;
    });
  }

  /** The caller holds the project's lock. */
  async saveAll(tx: Transaction, projectId: string, agents: Record<string, AgentDefinition>): Promise<Saved> {
    const existing = [...(await this.repository.bosses(tx, projectId)).keys()];
    const changed = await this.repository.upsert(tx, projectId, agents);
    await this.checkAndAnnounce(tx, projectId, changed, (id) => `agents.${id}.reportsTo`);
    return { existing, changed };
  }

  async remove({ projectId, agentId }: Input<'removeAgent'>): Promise<void> {
    await this.database.transaction(async (tx) => {
      await this.projects.get(projectId, tx, { lock: true });
      const bosses = await this.repository.bosses(tx, projectId);
      if (!bosses.has(agentId))
        throw new MusterError('not_found', await this.describeUnknown(tx, projectId, agentId));
      const report = [...bosses].find(([, boss]) => boss === agentId)?.[0];
      if (report)
        throw new MusterError(
          'invalid_state',
          `"${report}" reports to "${agentId}". Change or remove it first.`,
        );
      await this.repository.remove(tx, projectId, agentId);
      await this.outbox.add(tx, [{ type: 'agent.removed', projectId, data: { projectId, agentId } }]);
    });
  }

  list(filter: Input<'listAgents'>): Promise<Page<Agent>> {
    return this.repository.list(this.database, filter);
  }

  async get({ projectId, agentId }: Input<'getAgent'>): Promise<Agent> {
    const agent = await this.repository.find(this.database, projectId, agentId);
    if (agent) return agent;
    throw new MusterError('not_found', await this.describeUnknown(this.database, projectId, agentId));
  }

  /** The agent for a run. One that is named after a ready profile is added to the project when first used. */
  async resolve(tx: Transaction, projectId: string, agentId: string): Promise<Agent | undefined> {
    const known = await this.repository.find(tx, projectId, agentId);
    const profile = ACP_PROFILES.find((name) => name === agentId);
    if (known || !profile) return known;
    const added = await this.repository.insert(tx, projectId, agentId, { executor: 'acp', profile });
    if (!added) return this.repository.find(tx, projectId, agentId);
    await this.outbox.add(tx, [{ type: 'agent.saved', projectId, data: { projectId, agentId } }]);
    return added;
  }

  /** By id, or else by the name that it is shown under. Ready profiles count only once the project has them. */
  async findByName(sql: Sql, projectId: string, name: string): Promise<Agent> {
    const agent = await this.repository.findByName(sql, projectId, name);
    if (agent) return agent;
    const known = [...(await this.repository.bosses(sql, projectId)).keys()];
    throw new MusterError('not_found', `There is no agent "${name}".${didYouMean(name, known)}`);
  }

  async describeUnknown(sql: Sql, projectId: string, agentId: string): Promise<string> {
    const known = [...(await this.repository.bosses(sql, projectId)).keys(), ...ACP_PROFILES];
    const others = known.filter((id) => id !== agentId);
    return `The project "${projectId}" has no agent "${agentId}".${didYouMean(agentId, others)}`;
  }

  private async checkAndAnnounce(
    tx: Transaction,
    projectId: string,
    agentIds: string[],
    pathOf: (agentId: string) => string,
  ): Promise<void> {
    const bosses = await this.repository.bosses(tx, projectId);
    const faults = agentIds.flatMap((id): Fault[] => {
      const message = reportingFault(id, bosses);
      return message ? [{ path: pathOf(id), message }] : [];
    });
    if (faults.length > 0) throw MusterError.fromFaults(faults);
    await this.outbox.add(
      tx,
      agentIds.map((agentId) => ({ type: 'agent.saved', projectId, data: { projectId, agentId } })),
    );
  }
}

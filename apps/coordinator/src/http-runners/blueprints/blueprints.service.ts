import {
  type Blueprint,
  blueprintNameSchema,
  type Caller,
  HTTP_RUNNER_LIMITS,
  type HttpAgent,
  type HttpInput,
  type HttpOutput,
  type Input,
  MusterError,
  type Output,
} from '@muster/contracts';
import { Database, type Sql, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { AgentsService } from '../../agents/agents.service';
import { LeasesService } from '../../leases/leases.service';
import { ProjectsService } from '../../projects/projects.service';
import { Departures } from '../../team/departures';
import { ClaimsRepository } from '../runners/claims.repository';
import { toHttpAgent, withChanges } from './blueprint-shapes';
import { type BlueprintRow, BlueprintsRepository } from './blueprints.repository';
import { ProjectChoice, projectsFor } from './project-choice';

type Address = HttpInput<'deleteHttpAgent'>;
type Changed = HttpOutput<'updateHttpAgent'>;

function asChanged(row: BlueprintRow, { role }: Caller): Changed {
  return { ...toHttpAgent(row, { withSecrets: role === 'admin' }), project_id: row.projectId };
}

/** A blueprint is an agent of a project, with a few fields more. */
@Injectable()
export class BlueprintsService {
  constructor(
    private readonly database: Database,
    private readonly repository: BlueprintsRepository,
    private readonly agents: AgentsService,
    private readonly departures: Departures,
    private readonly projects: ProjectsService,
    private readonly claims: ClaimsRepository,
    private readonly leases: LeasesService,
    private readonly choice: ProjectChoice,
  ) {}

  async list({ caller, project_id, tags = '' }: HttpInput<'listHttpAgents'>): Promise<HttpAgent[]> {
    const search = { projects: projectsFor(caller, project_id), preferred: [] };
    const wanted = tags.split(',').flatMap((tag) => tag.trim() || []);
    const rows = await this.repository.list(this.database, search, wanted, HTTP_RUNNER_LIMITS.listed);
    return rows.map((row) => toHttpAgent(row, { withSecrets: false }));
  }

  /** A runner gets the agent of its run's own project. Only for a run that it holds does it get the secrets. */
  async get({ run_token, ...address }: HttpInput<'getHttpAgent'>): Promise<HttpAgent> {
    const run = run_token === undefined ? null : await this.leases.findByToken(run_token);
    const atWork = await this.projectAtWork(address);
    const row = await this.require(this.database, { ...address, project_id: atWork ?? address.project_id });
    const isRunsOwn =
      run?.projectId === row.projectId && [row.id, row.definition.name].includes(run.agentId ?? '');
    return toHttpAgent(row, {
      withSecrets: address.caller.role === 'admin' || atWork !== undefined || isRunsOwn,
    });
  }

  async create(input: HttpInput<'createHttpAgent'>): Promise<Changed> {
    const { caller, name } = input;
    const fault = blueprintNameSchema.safeParse(name).error?.issues[0];
    if (fault) throw new MusterError('invalid_input', `name: ${fault.message}`);
    const projectId = await this.choice.open(caller, input.project_id);
    return this.database.transaction(async (tx) => {
      await this.projects.get(projectId, tx, { lock: true });
      if (await this.repository.find(tx, name, { projects: [projectId], preferred: [] }))
        throw new MusterError('already_exists', `The agent "${name}" exists. Choose another name.`);
      await this.save(tx, projectId, { [name]: withChanges({ agent: {}, extras: {} }, input) });
      return asChanged(await this.require(tx, { caller, name, project_id: projectId }), caller);
    });
  }

  update(input: HttpInput<'updateHttpAgent'>): Promise<Changed> {
    return this.change(input, (blueprint) => withChanges(blueprint, input));
  }

  setStatus({ status, ...address }: HttpInput<'setHttpAgentStatus'>): Promise<Changed> {
    return this.change(address, ({ agent, extras }) => ({ agent, extras: { ...extras, status } }));
  }

  async remove(address: Address): Promise<HttpOutput<'deleteHttpAgent'>> {
    const { projectId, id } = await this.require(this.database, address);
    await this.departures.remove({ projectId, agentId: id });
    return { project_id: projectId };
  }

  apply({ projectId, blueprints }: Input<'applyBlueprints'>): Promise<Output<'applyBlueprints'>> {
    return this.database.transaction(async (tx) => {
      await this.projects.get(projectId, tx, { lock: true });
      return { items: await this.save(tx, projectId, blueprints) };
    });
  }

  /** The project of the run for which a runner of the protocol asks, as it gives no more than the name. */
  private async projectAtWork({ caller, name, project_id }: Address): Promise<string | undefined> {
    const held = (await this.claims.listHeldBy(this.database, caller.name)).filter(
      (run) => run.agentName === name && (project_id ?? run.projectId) === run.projectId,
    );
    const [first] = held;
    const isInDoubt = held.some(
      (run) => !run.isStarted && run.runnerId !== first?.runnerId && run.projectId !== first?.projectId,
    );
    if (!isInDoubt) return first?.projectId;
    throw new MusterError(
      'invalid_state',
      `Runners with the token "${caller.name}" are starting agents named "${name}" in several projects. Give each runner a token of its own.`,
    );
  }

  private change(address: Address, changed: (blueprint: Blueprint) => Blueprint): Promise<Changed> {
    return this.database.transaction(async (tx) => {
      const { projectId, id } = await this.require(tx, address);
      await this.projects.get(projectId, tx, { lock: true });
      const exactly = { caller: address.caller, name: id, project_id: projectId };
      const { definition, extras } = await this.require(tx, exactly);
      await this.save(tx, projectId, { [id]: changed({ agent: definition, extras }) });
      return asChanged(await this.require(tx, exactly), address.caller);
    });
  }

  private async save(
    tx: Transaction,
    projectId: string,
    blueprints: Record<string, Blueprint>,
  ): Promise<Output<'applyBlueprints'>['items']> {
    const each = <Part extends keyof Blueprint>(part: Part): Record<string, Blueprint[Part]> =>
      Object.fromEntries(Object.entries(blueprints).map(([name, blueprint]) => [name, blueprint[part]]));
    const { existing, changed } = await this.agents.saveAll(tx, projectId, each('agent'));
    const updated = [...changed, ...(await this.repository.saveExtras(tx, projectId, each('extras')))];
    return Object.keys(blueprints).map((name) => {
      const whenChanged = existing.includes(name) ? 'updated' : 'created';
      return { kind: 'agent', name, change: updated.includes(name) ? whenChanged : 'unchanged' };
    });
  }

  private async require(sql: Sql, { caller, name, project_id }: Address): Promise<BlueprintRow> {
    const row = await this.repository.find(sql, name, {
      projects: projectsFor(caller, project_id),
      preferred: [],
    });
    if (row) return row;
    throw new MusterError(
      'not_found',
      `There is no agent "${name}". Add it with POST /agents or "muster apply".`,
    );
  }
}

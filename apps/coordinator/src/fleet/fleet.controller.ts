import {
  capabilityFor,
  executorOf,
  type Fleet,
  type FleetAgent,
  type InternalInput,
  internalOperations,
  mergeDemands,
  reaches,
  type RunnerOffer,
} from '@muster/contracts';
import { musterAgent, pageOfFleet, performanceOf } from '@muster/fleet';
import { Handles } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { servesProject, suits } from '../matching/demands';
import { type AgentRow, FleetRepository } from './fleet.repository';

function toFleetAgent(row: AgentRow, offers: RunnerOffer[]): FleetAgent {
  const { definition, runId, title, taskId, startedAt, failure, finishedAt } = row;
  const needs = { demands: mergeDemands(definition.demands), capabilities: [capabilityFor(definition)] };
  const runners = offers.filter((offer) => servesProject(offer, row.projectId) && suits(offer, needs));
  return musterAgent({
    ...row,
    name: definition.name ?? null,
    role: definition.role ?? null,
    executor: executorOf(definition),
    capabilities: [
      ...(definition.capabilities ?? []),
      ...(definition.acpConfig?.capabilities ?? []),
      definition.profile,
      definition.coder?.template,
      ...runners.flatMap(({ tags }) => tags),
    ],
    isServed: runners.length > 0,
    openRun: runId === null ? null : { id: runId, title, taskId, startedAt },
    lastRun: finishedAt === null ? null : { failure, finishedAt },
  });
}

@Controller()
export class FleetController {
  constructor(private readonly repository: FleetRepository) {}

  @Handles(internalOperations.readFleet)
  async read({ projects, ...query }: InternalInput<'readFleet'>): Promise<Fleet> {
    const rows = await this.repository.list(projects);
    const activeTasks = rows.reduce((sum, { activeRuns }) => sum + activeRuns, 0);
    const fleet = pageOfFleet(await this.toAgents(rows), activeTasks, query);
    return { ...fleet, agents: await this.withPerformance(fleet.agents) };
  }

  @Handles(internalOperations.findFleetAgent)
  async find({ agentId, projects }: InternalInput<'findFleetAgent'>): Promise<FleetAgent | null> {
    const rows = (await this.repository.find(agentId)).filter(({ projectId }) =>
      reaches({ projects }, projectId),
    );
    const [agent = null] = await this.withPerformance(await this.toAgents(rows));
    return agent;
  }

  private async toAgents(rows: AgentRow[]): Promise<FleetAgent[]> {
    const offers = await this.repository.listOnlineOffers();
    return rows.map((row) => toFleetAgent(row, offers));
  }

  /** Only for those that are shown, since it reads many runs of each. */
  private async withPerformance(agents: FleetAgent[]): Promise<FleetAgent[]> {
    const rows = await this.repository.listRecords(agents.map(({ id }) => id));
    const records = new Map(rows.map((row) => [row.uuid, row]));
    return agents.map((agent) => {
      const { completed, failed, seconds } = records.get(agent.id) ?? {};
      return { ...agent, performance_metrics: performanceOf(completed, failed, seconds) };
    });
  }
}

import {
  type Agent,
  type AgentActivity,
  capabilityFor,
  type InternalInput,
  mergeDemands,
  type Page,
} from '@muster/contracts';
import { Database, type Sql } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { AgentsRepository } from '../agents/agents.repository';
import { servesProject, suits } from '../matching/demands';
import { TeamRepository } from './team.repository';

const OFFLINE_AFTER_SECONDS = 120;

/** An agent has no process of its own, so whether it is there follows from the runners and its runs. */
@Injectable()
export class Presence {
  constructor(
    private readonly database: Database,
    private readonly repository: TeamRepository,
    private readonly agents: AgentsRepository,
  ) {}

  async reachableAmong(sql: Sql, projectId: string, agentIds: string[]): Promise<Set<string>> {
    const agents: Agent[] = [];
    for (const id of agentIds) {
      const agent = await this.agents.find(sql, projectId, id);
      if (agent) agents.push(agent);
    }
    return this.reachable(sql, agents);
  }

  async listActivity(input: InternalInput<'listAgentActivity'>): Promise<Page<AgentActivity>> {
    const { items: agents, nextCursor } = await this.agents.list(this.database, input);
    const reachable = await this.reachable(this.database, agents);
    const found = await this.repository.listDoings(
      this.database,
      input.projectId,
      agents.map(({ id }) => id),
    );
    const doings = new Map(found.map((row) => [row.agentId, row]));
    const items = agents.map(({ id, lastActiveAt, createdAt }) => {
      const { awaitsApproval = false, run = null } = doings.get(id) ?? {};
      const activeAt = run?.status === 'running' ? new Date().toISOString() : (lastActiveAt ?? createdAt);
      return { agentId: id, isReachable: reachable.has(id), awaitsApproval, run, lastActiveAt: activeAt };
    });
    return { items, nextCursor };
  }

  private async reachable(sql: Sql, agents: Agent[]): Promise<Set<string>> {
    const offers =
      agents.length > 0 ? await this.repository.listOffersHeardWithin(sql, OFFLINE_AFTER_SECONDS) : [];
    const isServed = (agent: Agent): boolean => {
      const needs = { demands: mergeDemands(agent.demands), capabilities: [capabilityFor(agent)] };
      return offers.some((offer) => servesProject(offer, agent.projectId) && suits(offer, needs));
    };
    return new Set(agents.filter(isServed).map(({ id }) => id));
  }
}

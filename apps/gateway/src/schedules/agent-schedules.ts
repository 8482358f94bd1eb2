import { Bus, request } from '@muster/bus';
import {
  type Agent,
  hasErrorCode,
  type Operation,
  operations,
  type Output,
  SCHEDULE_LIMITS,
} from '@muster/contracts';
import { Injectable } from '@nestjs/common';

const PATIENCE_MS = 2000;

function agentsIn({ name }: Operation, output: unknown): Agent[] {
  switch (name) {
    case operations.getAgent.name:
    case operations.createAgent.name:
    case operations.updateAgent.name:
      return [output as Agent];
    case operations.listAgents.name:
      return (output as Output<'listAgents'>).items;
    case operations.getProject.name:
      return (output as Output<'getProject'>).agents;
    default:
      return [];
  }
}

/** Agents are the coordinator's and their schedules the scheduler's, so they are joined on the way out. */
@Injectable()
export class AgentSchedules {
  constructor(private readonly bus: Bus) {}

  /** Fills in `scheduledTasks` on each agent of an answer. While the scheduler is down, the field is left out. */
  async addTo(operation: Operation, output: unknown): Promise<unknown> {
    const agents = agentsIn(operation, output);
    if (!agents[0]) return output;
    const filter = { projectId: agents[0].projectId, limit: SCHEDULE_LIMITS.perProject };
    try {
      const { items } = await request(this.bus, operations.listSchedules, filter, { timeoutMs: PATIENCE_MS });
      for (const agent of agents) agent.scheduledTasks = items.filter(({ agentId }) => agentId === agent.id);
    } catch (error) {
      if (!hasErrorCode(error, 'unavailable')) throw error;
    }
    return output;
  }
}

import type { MusterClient } from '@muster/client';
import {
  AGENT_STATUSES,
  type AgentStatus,
  type Fleet,
  type FleetAgent,
  LIMITS,
  lineOf,
} from '@muster/contracts';
import { readFleet } from '@muster/fleet';
import ms from 'ms';
import { findStack, withStack } from '../support/connect';
import { count, oneLine, print, printJson, printTable, say } from '../support/output';
import { ownCoder } from './own-coder';

export interface FleetFlags {
  project?: string;
  status?: AgentStatus;
  capability?: string;
  json?: boolean;
}

const percent = (share: number): string => `${Math.round(share * 100)}%`;

async function wholeFleet(flags: FleetFlags): Promise<Fleet> {
  const { project: projectId, status, capability } = flags;
  const coder = projectId === undefined ? ownCoder() : undefined;
  const read = async (client: MusterClient | undefined): Promise<Fleet> => {
    const agents: FleetAgent[] = [];
    for (let cursor: string | undefined; ;) {
      const query = { projectId, status, capability, cursor, limit: LIMITS.pageSize };
      const page = await readFleet(Promise.resolve(client), coder, query);
      agents.push(...page.agents);
      if (page.next_cursor === null) return { ...page, agents };
      cursor = page.next_cursor;
    }
  };
  return coder ? read(await findStack()) : withStack(read);
}

function rowOf(agent: FleetAgent): string[] {
  const { task_completion_rate: rate, average_duration_seconds: seconds } = agent.performance_metrics;
  return [
    agent.workspace_name,
    agent.metadata.source === 'coder' ? `${agent.user} (Coder)` : agent.user,
    agent.status,
    rate === null ? '' : percent(rate),
    seconds === null ? '' : ms(Math.round(seconds * 1000)),
    lineOf(agent.capabilities.join(', '), 30),
    lineOf(agent.current_assignment ?? agent.metadata.error ?? '', 60),
  ].map(oneLine);
}

export async function showFleet(flags: FleetFlags): Promise<void> {
  const fleet = await wholeFleet(flags);
  for (const warning of fleet.warnings) say(`Warning: ${oneLine(warning)}`);
  if (flags.json) return printJson(fleet);

  const { fleet_status: status, agents } = fleet;
  if (status.total_agents === 0) return print('The fleet has no agents. "muster agents add" adds one.');
  const counts = AGENT_STATUSES.filter((one) => status[`agents_${one}`] > 0).map(
    (one) => `${status[`agents_${one}`]} ${one}`,
  );
  print(`${count(status.total_agents, 'agent')}: ${counts.join(', ')}.`);
  print(
    `${count(status.total_active_tasks, 'task')} under way, ${percent(status.fleet_utilization)} utilised, ${percent(status.healthy_percentage)} healthy.\n`,
  );
  if (agents.length === 0) return print('No agent matches.');
  printTable(
    ['AGENT', 'OWNER', 'STATUS', 'COMPLETED', 'AVERAGE', 'CAPABILITIES', 'WORK OR ERROR'],
    agents.map(rowOf),
  );
}

import { Bus, request } from '@muster/bus';
import { allItems, LIMITS, operations } from '@muster/contracts';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { RunTool, ToolCall } from './run-tool';

@Injectable()
export class ListAgentsTool implements RunTool {
  readonly name = 'list_available_agents';
  readonly description =
    'Lists the agents to which you can hand work with spawn_agents, with what each is for and its tools.';
  readonly input = z.object({});
  readonly isReadOnly = true;

  constructor(private readonly bus: Bus) {}

  async call(_input: unknown, { caller: { projectId } }: ToolCall): ReturnType<RunTool['call']> {
    // Visibility is for people's lists; it never hides an agent from another.
    const all = await allItems((cursor) =>
      request(this.bus, operations.listAgents, {
        projectId,
        visibility: 'all',
        cursor,
        limit: LIMITS.pageSize,
      }),
    );
    const agents = all.map(({ id, description, role, tools = ['*'], visibility }) => ({
      name: id,
      description: description ?? role ?? '',
      tools,
      visibility,
    }));
    return { output: { count: agents.length, agents } };
  }
}

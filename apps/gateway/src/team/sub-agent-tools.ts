import { Bus, request } from '@muster/bus';
import {
  allItems,
  commandSchema,
  fenced,
  MusterError,
  type OperationRequest,
  subfolderSchema,
  textSchema,
  urgencySchema,
  type InputOf,
  internalOperations,
  LIMITS,
  operations,
  spawnRequestSchema,
  type SpawnResult,
} from '@muster/contracts';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { type RunTool, runTool, type ToolCall } from '../mcp/run-tool';
import { Toolbox } from '../mcp/toolbox';

type Spawn = Pick<InputOf<typeof internalOperations.spawnSubAgents>, 'agents' | 'permitted'>;

const operationSchema = z.object({
  agent_name: spawnRequestSchema.shape.agent_name,
  operation: z.enum(['run_command', 'delete_file', 'write_file']),
  command: commandSchema.optional().describe('For run_command.'),
  path: subfolderSchema.optional().describe("For a file operation, from the project's root."),
  request: textSchema(LIMITS.summary).describe('What it should do, and why. Its boss reads this too.'),
  urgency: urgencySchema.optional(),
});

function operationOf({ operation, command, path }: z.output<typeof operationSchema>): OperationRequest {
  if (operation === 'run_command' && command) return { operation, parameters: { command } };
  if (operation === 'delete_file' && path) return { operation, parameters: { path } };
  if (operation === 'write_file' && path) return { operation, parameters: { path, overwrites: true } };
  throw new MusterError(
    'invalid_input',
    `${operation} needs a ${operation === 'run_command' ? 'command' : 'path'}.`,
  );
}

@Injectable()
export class SubAgentTools {
  constructor(
    private readonly bus: Bus,
    toolbox: Toolbox,
  ) {
    toolbox.add(this.listAgents(), this.spawnAgents(), this.requestOperation());
  }

  private listAgents(): RunTool {
    return runTool({
      name: 'list_available_agents',
      description:
        'Lists the agents to which you can hand work, with what each is for, its boss and its tools.',
      input: z.object({}),
      isReadOnly: true,
      call: async (_input, { caller: { projectId } }) => {
        // Visibility is for people's lists; it never hides an agent from another.
        const all = await allItems((cursor) =>
          request(this.bus, operations.listAgents, {
            projectId,
            visibility: 'all',
            cursor,
            limit: LIMITS.pageSize,
          }),
        );
        const agents = all.map(({ id, description, role, scope, reportsTo, tools = ['*'], visibility }) => ({
          name: id,
          description: description ?? role ?? '',
          scope,
          reports_to: reportsTo,
          tools,
          visibility,
        }));
        return { count: agents.length, agents };
      },
    });
  }

  private spawnAgents(): RunTool {
    return runTool({
      name: 'spawn_agents',
      description:
        'Hands tasks to other agents, which work at the same time, and returns once all have ended. Each result has a ' +
        'run_id, a status, a summary and a count of steps. To let a paused agent go on, or to ask one more, pass its ' +
        'run_id as resume_run_id.',
      input: z.object({ agents: z.array(spawnRequestSchema).min(1).max(LIMITS.subAgentsPerCall) }),
      isReadOnly: false,
      call: async ({ agents }, call) => {
        await call.permit({ operation: 'spawn_agents', parameters: { agents } });
        const results = await this.spawn({ agents }, call);
        return { total: results.length, results };
      },
    });
  }

  private requestOperation(): RunTool {
    return runTool({
      name: 'request_operation',
      description:
        "Asks another agent to run a command, or to delete or write a file, and waits. That agent's boss decides first.",
      input: operationSchema,
      isReadOnly: false,
      call: async (input, call) => {
        const { agent_name, request: wish, urgency } = input;
        const permitted = operationOf(input);
        await call.permit(permitted, { agentName: agent_name, request: wish, urgency });
        const task = [
          `${call.caller.agentId ?? 'Another agent'} asks this of you, and it is approved. Paths are from the project's root.`,
          fenced(JSON.stringify(permitted)),
          'Do that and no more. Its reasons:',
          fenced(wish),
        ].join('\n\n');
        const results = await this.spawn({ agents: [{ agent_name, task }], permitted }, call);
        return { total: results.length, results };
      },
    });
  }

  private spawn(spawn: Spawn, call: ToolCall): Promise<SpawnResult[]> {
    const { caller, callKey, startFrom } = call;
    return call.waitFor(async (keepsProcess) => {
      const input = { runId: caller.runId, fence: caller.fence, callKey, startFrom, keepsProcess, ...spawn };
      return (await request(this.bus, internalOperations.spawnSubAgents, input)).results;
    });
  }
}

import { Bus, request } from '@muster/bus';
import {
  AUTO_AGENT,
  DRAFT_LIMITS,
  internalOperations,
  judgeIdOf,
  MusterError,
  type PlanTask,
  textSchema,
} from '@muster/contracts';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { runTool, type ToolCall } from '../mcp/run-tool';
import { Toolbox } from '../mcp/toolbox';
import { refuseSubAgent } from '../tasks/tool-calls';

/** As `add_tasks` takes it. That call, not this one, decides whether the agent may have these checks run. */
function toArguments({ id, title, prompt, agent, dependsOn, verify, acceptance = [] }: PlanTask): object {
  const criteria = acceptance.map((criterion) => `- ${criterion}`).join('\n');
  return {
    key: id,
    title,
    prompt: criteria ? `${prompt}\n\nIt is done when:\n${criteria}` : prompt,
    assignee: agent === AUTO_AGENT ? undefined : agent,
    depends_on: dependsOn,
    verify,
  };
}

@Injectable()
export class PlannerTools {
  constructor(
    private readonly bus: Bus,
    toolbox: Toolbox,
  ) {
    toolbox.add(
      runTool({
        name: 'draft_plan',
        description:
          'Has the planner read the code and split a large change into tasks, and waits. Starts none of them: ' +
          'look them over, then pass them to add_tasks.',
        input: z.object({
          description: textSchema(DRAFT_LIMITS.description).describe('It sees nothing of your conversation.'),
        }),
        isReadOnly: false,
        call: ({ description }, call) => this.draft(description, call),
      }),
    );
  }

  private async draft(description: string, call: ToolCall): Promise<object> {
    refuseSubAgent(call);
    const { caller, callKey, startFrom } = call;
    const agents = [{ agent_name: judgeIdOf('planner'), task: description }];
    await call.permit({ operation: 'spawn_agents', parameters: { agents } });
    const { plan, runId, draftedBy, notes, error } = await call.waitFor(async (keepsProcess) => {
      const input = {
        runId: caller.runId,
        fence: caller.fence,
        callKey,
        startFrom,
        keepsProcess,
        description,
      };
      return (await request(this.bus, internalOperations.draftForRun, input)).draft;
    });
    if (!plan)
      throw new MusterError('invalid_state', `The planner made no plan. ${error ?? 'It was cancelled.'}`);
    return {
      run_id: runId,
      drafted_by: draftedBy,
      notes: notes ?? undefined,
      tasks: plan.tasks.map(toArguments),
    };
  }
}

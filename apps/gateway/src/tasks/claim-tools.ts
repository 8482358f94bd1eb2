import {
  durationSchema,
  headOf,
  LIMITS,
  runResultSchema,
  type TaskDetail,
  textSchema,
} from '@muster/contracts';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { type RunTool, runTool, type ToolCall } from '../mcp/run-tool';
import { Toolbox } from '../mcp/toolbox';
import { TaskPool } from './task-pool';
import { askingRun, findTask, inBrief, inFull, taskArgument } from './tool-calls';

/** A run's claim also ends with the run, so it can be long. */
const CLAIM_SECONDS = 4 * 3600;
const TASKS_LISTED = 50;

type Change = Parameters<TaskPool['change']>[0]['change'];

/** Finding, taking and finishing tasks. A run's id is the id of its claims. */
@Injectable()
export class ClaimTools {
  constructor(
    private readonly pool: TaskPool,
    toolbox: Toolbox,
  ) {
    toolbox.add(this.listAvailable(), this.get(), this.claim(), this.complete(), this.fail());
  }

  private listAvailable(): RunTool {
    return runTool({
      name: 'list_available_tasks',
      description: "Lists the project's unblocked, unassigned tasks, the most pressing first.",
      input: z.object({}),
      isReadOnly: true,
      call: async (_input, { caller: { projectId } }) => {
        const { items, nextCursor } = await this.pool.list({
          projectId,
          available: true,
          limit: TASKS_LISTED,
        });
        const tasks = items.map((task) => ({ ...inBrief(task), description: headOf(task.description, 300) }));
        return { count: tasks.length, has_more: nextCursor !== null, tasks };
      },
    });
  }

  private get(): RunTool {
    return runTool({
      name: 'get_task',
      description: 'Reads a task, with its status and result.',
      input: z.object({ task_id: taskArgument }),
      isReadOnly: true,
      call: async ({ task_id }, { caller }) => inFull(await findTask(this.pool, caller, task_id)),
    });
  }

  private claim(): RunTool {
    return runTool({
      name: 'claim_task',
      description:
        'Takes an available task, to do in this run. Then call complete_task or fail_task, or it returns to the ' +
        'pool when your run ends or the claim expires. Claim again to renew.',
      input: z.object({
        task_id: taskArgument,
        expires_in: durationSchema.optional().describe('Default: 4h.'),
      }),
      isReadOnly: false,
      call: async ({ task_id, expires_in: seconds = CLAIM_SECONDS }, call) => {
        const { runId: claimId, name: claimant } = askingRun(call.caller);
        return inFull(
          await this.change(task_id, { type: 'claim', claimId, claimant, seconds, renews: false }, call),
        );
      },
    });
  }

  private complete(): RunTool {
    return runTool({
      name: 'complete_task',
      description: 'Hands in a task that you claimed. One with checks is completed only once they pass.',
      input: z.object({
        task_id: taskArgument,
        summary: textSchema(LIMITS.summary),
        files_created: runResultSchema.shape.filesCreated,
        files_modified: runResultSchema.shape.filesModified,
      }),
      isReadOnly: false,
      call: ({ task_id, summary, files_created: filesCreated, files_modified: filesModified }, call) => {
        const result = { summary, filesCreated, filesModified };
        return this.settle(task_id, { type: 'complete', claimId: call.caller.runId, result }, call);
      },
    });
  }

  private fail(): RunTool {
    return runTool({
      name: 'fail_task',
      description: 'Gives up a task that you claimed, or your own, as failed. It is not retried.',
      input: z.object({ task_id: taskArgument, error: textSchema(LIMITS.summary) }),
      isReadOnly: false,
      call: ({ task_id, error }, call) =>
        this.settle(task_id, { type: 'fail', claimId: call.caller.runId, error }, call),
    });
  }

  private async settle(reference: string, change: Change, call: ToolCall): Promise<object> {
    const task = await this.change(reference, change, call);
    const isOwn = task.runId === call.caller.runId && task.stage === 'execute';
    return { ...inBrief(task), note: isOwn ? 'Noted. It takes effect when you end your turn.' : undefined };
  }

  private async change(
    reference: string,
    change: Change,
    { caller, idempotencyKey }: ToolCall,
  ): Promise<TaskDetail> {
    const { projectId, id: taskId } = await findTask(this.pool, caller, reference);
    return this.pool.change({ projectId, taskId, change, by: askingRun(caller) }, idempotencyKey);
  }
}

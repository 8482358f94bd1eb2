import {
  commandSchema,
  LIMITS,
  type NewTask,
  newTaskSchema,
  prioritySchema,
  relevantFilesSchema,
  type RunCaller,
  slugSchema,
  TASK_LIMITS,
  type TaskDetail,
  urgencySchema,
} from '@muster/contracts';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { type RunTool, runTool, type ToolCall } from '../mcp/run-tool';
import { Toolbox } from '../mcp/toolbox';
import { TaskPool } from './task-pool';
import { askingRun, findTask, inBrief, refuseSubAgent, taskArgument } from './tool-calls';

const references = z.array(taskArgument).max(TASK_LIMITS.dependencies);

const taskArguments = z.strictObject({
  title: newTaskSchema.shape.title,
  key: z.string().optional().describe('A name for depends_on.'),
  description: newTaskSchema.shape.description,
  prompt: z.string().min(1).max(LIMITS.prompt).optional(),
  command: commandSchema.optional(),
  assignee: slugSchema
    .optional()
    .describe('The agent that starts on it. Default for a prompt: you, in a new run.'),
  depends_on: references.optional(),
  verify: z.array(commandSchema).max(LIMITS.checksPerTask).optional().describe('Commands that must exit 0.'),
  priority: prioritySchema.optional(),
  urgency: urgencySchema.optional(),
  relevant_files: relevantFilesSchema.optional(),
});

export const addTasksArguments = z.object({
  tasks: z.array(taskArguments).min(1).max(TASK_LIMITS.perCall),
  as: z
    .enum(['subtasks', 'follow_ups', 'pool'])
    .optional()
    .describe(
      'subtasks (default) start now, and your task is checked after them. follow_ups start once your task ' +
        'is completed. pool tasks stand apart from your task and plan.',
    ),
});

function toNewTask(task: z.output<typeof taskArguments>, { agentId }: RunCaller): NewTask {
  const { assignee, depends_on: dependsOn, relevant_files: relevantFiles, ...rest } = task;
  const assignedTo = assignee ?? (task.prompt ? agentId : null);
  return { ...rest, assignedTo, dependsOn, context: { relevantFiles } };
}

/** Growing the graph and handing work out. What an agent may not do itself, it may not have a task do. */
@Injectable()
export class GraphTools {
  constructor(
    private readonly pool: TaskPool,
    toolbox: Toolbox,
  ) {
    toolbox.add(this.assign(), this.addTasks(), this.addDependency());
  }

  async add({ tasks: given, as }: z.output<typeof addTasksArguments>, call: ToolCall): Promise<TaskDetail[]> {
    const { caller, idempotencyKey } = call;
    const { projectId, taskId, planId, origin } = caller;
    const tasks = given.map((task) => toNewTask(task, caller));
    await this.permit(tasks, call);

    const own = taskId && as !== 'pool' ? await findTask(this.pool, caller, taskId) : undefined;
    const waitsForOwn = ({ dependsOn = [] }: NewTask): boolean =>
      dependsOn.some((reference) => reference === own?.id || reference === own?.key);
    if (own && as === 'follow_ups')
      for (const task of tasks) task.dependsOn = [...(task.dependsOn ?? []), own.id];
    // A subtask cannot wait for its parent, so tasks that name the caller's are meant to follow it.
    const parentTaskId = as === 'subtasks' || !tasks.some(waitsForOwn) ? own?.id : undefined;
    const placement = { planId: (own && planId) ?? undefined, parentTaskId, origin: origin ?? undefined };
    return this.pool.add({ projectId, tasks, ...placement, by: askingRun(caller) }, idempotencyKey);
  }

  async depend(
    reference: string,
    dependsOn: string[],
    { caller, idempotencyKey }: ToolCall,
  ): Promise<TaskDetail> {
    const { projectId, id: taskId } = await findTask(this.pool, caller, reference);
    const change = { type: 'depend', dependsOn } as const;
    return this.pool.change({ projectId, taskId, change, by: askingRun(caller) }, idempotencyKey);
  }

  private assign(): RunTool {
    return runTool({
      name: 'assign_task',
      description:
        'Gives a task to an agent, which starts once it is unblocked, or with null back to the pool. Any attempt ' +
        'under way is stopped. Returns at once.',
      input: z.object({ task_id: taskArgument, assignee: slugSchema.nullable() }),
      isReadOnly: false,
      call: async ({ task_id, assignee }, call) => {
        const { caller, idempotencyKey } = call;
        refuseSubAgent(call);
        const {
          projectId,
          id: taskId,
          title,
          isAvailable,
          assignedTo,
        } = await findTask(this.pool, caller, task_id);
        const takesFreeTask = isAvailable && assignee === caller.agentId;
        const givesUpOwnTask = assignee === null && assignedTo !== null && assignedTo === caller.agentId;
        const onlyIf = takesFreeTask ? 'free' : givesUpOwnTask ? 'own' : undefined;
        if (!onlyIf)
          await call.permit({ operation: 'spawn_agents', parameters: { taskId, title, assignee } });
        const change = { type: 'assign', assignee, onlyIf } as const;
        return inBrief(
          await this.pool.change({ projectId, taskId, change, by: askingRun(caller) }, idempotencyKey),
        );
      },
    });
  }

  private addTasks(): RunTool {
    return runTool({
      name: 'add_tasks',
      description:
        'Adds tasks to your plan, or else to the pool, and returns at once. One with a command, a prompt or an ' +
        'assignee runs once unblocked; any other waits to be claimed. Cycles are refused.',
      input: addTasksArguments,
      isReadOnly: false,
      call: async (input, call) => {
        const added = await this.add(input, call);
        const isStalling = added.some(
          ({ planId, assignedTo, command, prompt }) => planId && !assignedTo && !command && !prompt,
        );
        const note =
          'Nobody starts a task that has no assignee, and the plan waits for it. Use assign_task or claim_task.';
        return { count: added.length, tasks: added.map(inBrief), ...(isStalling && { note }) };
      },
    });
  }

  private addDependency(): RunTool {
    return runTool({
      name: 'add_dependency',
      description:
        'Makes a task wait for others of its plan or pool. One that has begun waits before its checks. Cycles are refused.',
      input: z.object({ task_id: taskArgument, depends_on: z.union([taskArgument, references.min(1)]) }),
      isReadOnly: false,
      call: async ({ task_id, depends_on }, call) => {
        const task = await this.depend(task_id, [depends_on].flat(), call);
        return { ...inBrief(task), depends_on: task.dependsOn.slice(-TASK_LIMITS.dependencies) };
      },
    });
  }

  private async permit(tasks: NewTask[], call: ToolCall): Promise<void> {
    if (tasks.some(({ prompt, assignedTo }) => prompt ?? assignedTo)) refuseSubAgent(call);
    for (const command of new Set(
      tasks.flatMap(({ command, verify = [] }) => [command ?? [], verify].flat()),
    ))
      await call.permit({ operation: 'run_command', parameters: { command } });
    const forOthers = tasks.filter(({ assignedTo }) => assignedTo && assignedTo !== call.caller.agentId);
    if (forOthers.length > 0)
      await call.permit({ operation: 'spawn_agents', parameters: { tasks: forOthers } });
  }
}

import { Bus, request } from '@muster/bus';
import {
  FLEET_LIMITS,
  type FleetAgent,
  type Input,
  internalOperations,
  type LogPage,
  type LogQuery,
  operations,
  type Page,
  type Run,
  type TaskAssignment,
  type TaskHistory,
} from '@muster/contracts';
import { assignmentOfRun, assignmentOfTask, logOfRuns, pageOfLog } from '@muster/fleet';
import { Injectable } from '@nestjs/common';

type Paging = Pick<Input<'getTaskHistory'>, 'cursor' | 'limit'>;

/** Joins an agent's runs with their tasks and their transcripts. */
@Injectable()
export class MusterAgents {
  constructor(private readonly bus: Bus) {}

  async logs(agent: FleetAgent, query: LogQuery): Promise<LogPage> {
    const { items } = await this.runsOf(agent, { limit: FLEET_LIMITS.loggedRuns });
    return this.logsOfRuns(agent.id, items, query);
  }

  async logsOfRuns(agentId: string | null, runs: Run[], query: LogQuery): Promise<LogPage> {
    const runIds = runs.map(({ id }) => id);
    const { entries } = await request(this.bus, internalOperations.readTranscriptTails, { runIds });
    return pageOfLog(logOfRuns(agentId, runs.toReversed(), entries), query);
  }

  async history(agent: FleetAgent, paging: Paging): Promise<TaskHistory> {
    const { items, nextCursor } = await this.runsOf(agent, paging);
    const work = items.filter(({ kind }) => kind === 'prompt' || kind === 'command');
    const tasks = await Promise.all(work.map((run) => this.assignmentOf(agent.id, run)));
    return { agent_id: agent.id, tasks, next_cursor: nextCursor };
  }

  /** The latest attempt stands for its task, whose checks and merge decide how it ends. */
  private async assignmentOf(agentId: string, run: Run): Promise<TaskAssignment> {
    const { projectId, taskId } = run;
    const task =
      taskId && (await request(this.bus, internalOperations.readTask, { projectId, reference: taskId }));
    if (task && task.runId === run.id) return assignmentOfTask(agentId, task);
    const check = await this.failedCheckOf(run);
    return assignmentOfRun(agentId, check ? { ...run, status: 'failed', error: check.error } : run);
  }

  private async failedCheckOf({
    projectId,
    taskId,
    attempt,
    status,
    parentRunId,
  }: Run): Promise<Run | undefined> {
    if (!taskId || parentRunId || status !== 'completed') return undefined;
    const { items } = await request(this.bus, operations.listRuns, { projectId, taskId, status: 'failed' });
    return items.find((run) => run.kind === 'verify' && run.attempt === attempt);
  }

  private async runsOf(agent: FleetAgent, paging: Paging): Promise<Page<Run>> {
    const filter = { projectId: agent.user, agentId: agent.workspace_name, ...paging };
    const page = await request(this.bus, operations.listRuns, filter);
    // An earlier agent may have had the same id.
    const items = page.items.filter(({ createdAt }) => createdAt >= agent.created_at);
    return { items, nextCursor: items.length < page.items.length ? null : page.nextCursor };
  }
}

import type { CoderLogEntry, CoderTask, CoderTemplate } from '@muster/coder';
import {
  type EventNotification,
  type FleetAgent,
  headOf,
  lineOf,
  type LogEntry,
  type PerformanceMetrics,
  tailOf,
  type TaskAssignment,
} from '@muster/contracts';
import { readBrief, TEXT_SHOWN } from '../models/assignments';
import { capabilityList } from '../models/fleet';
import { performanceOf, textFields } from '../models/muster-agent';

const LINE = 200;

/** A template has no field for capabilities, so its description may say "Capabilities: go, sql". */
function capabilitiesOf(template: CoderTemplate | undefined): string[] {
  return (
    /\bcapabilities:([^\n]*?)(?:\.(?:\s|$)|$)/im.exec(template?.description ?? '')?.[1]?.split(',') ?? []
  );
}

export function coderAgent(task: CoderTask, templates: CoderTemplate[]): FleetAgent {
  const { status, template, message } = task;
  const isAssigned = status === 'busy' || status === 'running';
  return {
    id: task.id,
    user: task.owner,
    workspace_id: task.workspaceId ?? '',
    workspace_name: task.workspaceName,
    status,
    created_at: task.createdAt,
    updated_at: task.updatedAt,
    last_activity_at: task.lastActivityAt,
    capabilities: capabilityList([
      ...capabilitiesOf(templates.find(({ name }) => name === template)),
      template,
      'coder',
    ]),
    current_assignment: isAssigned ? lineOf(message || task.prompt || task.title, LINE) : null,
    connected: task.connected,
    metadata: textFields({
      source: 'coder',
      name: task.title,
      api: task.api,
      coder_status: task.rawStatus,
      url: task.url,
      error: status === 'error' && message && lineOf(message, LINE),
    }),
    performance_metrics: performanceOf(),
  };
}

export function coderLogEntry(agentId: string, { time, kind, text, tool }: CoderLogEntry): LogEntry {
  const level = kind === 'thought' ? 'debug' : 'info';
  return {
    timestamp: time,
    level: tool?.failed ? 'error' : level,
    message: tool ? `${tool.name}: ${text}` : text,
    agent_id: agentId,
    task_id: null,
    metadata: { type: kind },
  };
}

const STATUS_OF_LAST_TURN: Record<CoderTask['status'], TaskAssignment['status']> = {
  running: 'pending',
  offline: 'pending',
  busy: 'executing',
  idle: 'completed',
  error: 'failed',
  stopped: 'cancelled',
};

/** Coder keeps no history of tasks, so each input of the conversation counts as one. Newest first. */
export function coderAssignments(task: CoderTask, conversation: CoderLogEntry[]): TaskAssignment[] {
  const turns: { input: Pick<CoderLogEntry, 'text' | 'time'>; reply?: CoderLogEntry }[] = [];
  for (const entry of conversation) {
    const turn = turns.at(-1);
    if (entry.kind === 'input') turns.push({ input: entry });
    else if (turn && entry.kind === 'output') turn.reply = entry;
  }
  if (turns.length === 0) turns.push({ input: { text: task.prompt ?? task.title, time: task.createdAt } });

  const assignments = turns.map(({ input, reply }, index): TaskAssignment => {
    const isOver = index < turns.length - 1 || (task.status === 'stopped' && reply);
    const ending = reply ? 'completed' : 'cancelled';
    const status = isOver ? ending : STATUS_OF_LAST_TURN[task.status];
    const endedAt = reply && reply.time > input.time ? reply.time : input.time;
    return {
      task_id: index === 0 ? task.id : `${task.id}/${index}`,
      agent_id: task.id,
      ...(readBrief(input.text) ?? {
        task_type: 'prompt',
        task_parameters: { prompt: headOf(input.text, TEXT_SHOWN) },
      }),
      priority: 'normal',
      status,
      created_at: input.time,
      started_at: status === 'pending' ? null : input.time,
      completed_at: status === 'pending' || status === 'executing' ? null : endedAt,
      result_data: reply ? { summary: tailOf(reply.text, TEXT_SHOWN) } : null,
      error_message: status === 'failed' ? headOf(task.message || 'It failed.', TEXT_SHOWN) : null,
    };
  });
  return assignments.reverse();
}

export function performanceOver(assignments: TaskAssignment[]): PerformanceMetrics {
  const ended = assignments.filter(({ status }) => status === 'completed' || status === 'failed');
  const failed = ended.filter(({ status }) => status === 'failed').length;
  const milliseconds = ended.reduce(
    (sum, { created_at, completed_at }) =>
      sum + Date.parse(completed_at ?? created_at) - Date.parse(created_at),
    0,
  );
  return performanceOf(
    ended.length - failed,
    failed,
    ended.length ? milliseconds / ended.length / 1000 : null,
  );
}

type News = [EventNotification['event_type'], EventNotification['severity'], string];

/** A short turn can begin and end between two looks. A workspace that only comes back up has not worked. */
function hasWorkedSince(before: CoderTask | undefined, now: CoderTask): boolean {
  if (!before || before.status === 'busy' || before.status === 'running') return true;
  return before.status === 'idle'
    ? before.lastActivityAt !== now.lastActivityAt
    : before.lastActivityAt === null;
}

function newsOf(before: CoderTask | undefined, now: CoderTask): News | undefined {
  if (now.status === 'error' && before?.status !== 'error')
    return ['agent_failure', 'critical', 'has failed'];
  if (now.status === 'idle' && hasWorkedSince(before, now))
    return ['task_completion', 'info', 'has finished its turn'];
  if (now.connected === (before?.connected ?? false)) return undefined;
  return now.connected
    ? ['agent_connected', 'info', 'has connected']
    : ['agent_disconnected', 'warning', 'has disconnected'];
}

/** Coder has no stream of events, so they are worked out from two looks at its tasks. */
export function eventsBetween(before: CoderTask[], now: CoderTask[]): EventNotification[] {
  const earlier = new Map(before.map((task) => [task.id, task]));
  return now.flatMap((task) => {
    const news = newsOf(earlier.get(task.id), task);
    if (!news) return [];
    return {
      event_type: news[0],
      severity: news[1],
      timestamp: new Date().toISOString(),
      agent_id: task.id,
      task_id: null,
      message: lineOf(`The Coder task "${task.title}" ${news[2]}. ${task.message ?? ''}`, 500),
      metadata: { source: 'coder' },
    };
  });
}

export function lastChangeOf({ lastActivityAt, updatedAt }: CoderTask): number {
  return Date.parse(lastActivityAt ?? updatedAt);
}

/** With no earlier look, a task that has changed since is taken to have been at work. So only endings are told. */
export function eventsSince(time: number, tasks: CoderTask[]): EventNotification[] {
  const changed = tasks.filter((task) => lastChangeOf(task) > time);
  return eventsBetween(
    changed.map((task) => ({ ...task, status: 'busy' })),
    changed,
  );
}

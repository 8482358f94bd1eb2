import {
  type Coder,
  CoderError,
  type CoderSettings,
  type CoderTask,
  openCoder,
  sessionOfName,
} from '@muster/coder';
import {
  type EventNotification,
  type Fleet,
  FLEET_LIMITS,
  type FleetAgent,
  type Input,
  type LogPage,
  messageOf,
  MusterError,
  type Output,
  type TaskHistory,
} from '@muster/contracts';
import { setTimeout as sleep } from 'node:timers/promises';
import { appendAgents, type PageQuery } from '../models/fleet';
import { pageOfLog } from '../models/logs';
import {
  coderAgent,
  coderAssignments,
  coderLogEntry,
  eventsBetween,
  eventsSince,
  lastChangeOf,
  performanceOver,
} from './mappings';
import { paced } from './paced';

/** A Coder that hangs must not hold up the rest of the fleet for long. */
const LIST_TIMEOUT_MS = 5000;
const LOOK_AGAIN_MS = 2000;
/** Dashboards ask after every event, and Coder limits a user's requests. */
const LIST_GAP_MS = 1000;

export interface CoderEvents {
  events: EventNotification[];
  /** Where to go on from. */
  coderTime: number;
}

/** Coder's tasks as agents of the fleet, read anew each time. Its methods are named after the operations they serve. */
export class CoderFleet {
  private readonly coder: Coder;
  private readonly impatient: Coder;
  /** Without those that carry out a Muster run, whose agent is in the fleet already. */
  private readonly tasks = paced(
    async () => (await this.impatient.list()).filter(({ name }) => !sessionOfName(name)),
    LIST_GAP_MS,
  );
  private readonly listedTemplates = paced(() => this.templates(), LIST_GAP_MS);

  constructor(settings: CoderSettings) {
    this.coder = openCoder(settings);
    this.impatient = openCoder({ ...settings, timeoutMs: settings.timeoutMs ?? LIST_TIMEOUT_MS });
  }

  async list({ limit, capability }: PageQuery): Promise<FleetAgent[]> {
    const needsCapabilities = limit > 0 || capability !== undefined;
    const [tasks, templates] = await Promise.all([
      this.tasks(),
      needsCapabilities ? this.listedTemplates() : [],
    ]);
    // In an order that holds from one page to the next.
    return tasks
      .toSorted((one, other) => (one.createdAt + one.id < other.createdAt + other.id ? -1 : 1))
      .map((task) => coderAgent(task, templates));
  }

  async getFleetAgent({ agentId }: Input<'getFleetAgent'>): Promise<FleetAgent> {
    const [task, templates] = await Promise.all([this.coder.get(agentId), this.templates()]);
    const conversation = await this.impatient.logs(task).catch(() => []);
    const performance = conversation.length > 0 && performanceOver(coderAssignments(task, conversation));
    return { ...coderAgent(task, templates), ...(performance && { performance_metrics: performance }) };
  }

  async getFleetAgentLogs({ agentId, ...query }: Input<'getFleetAgentLogs'>): Promise<LogPage> {
    const log = (await this.coder.logs(agentId)).map((entry) => coderLogEntry(agentId, entry));
    return pageOfLog(log, query);
  }

  async getTaskHistory({ agentId, cursor, limit }: Input<'getTaskHistory'>): Promise<TaskHistory> {
    const task = await this.coder.get(agentId);
    const conversation = await this.coder.logs(task).catch((error: unknown) => {
      // Coder refuses the conversation of a task that is not up.
      if (error instanceof CoderError && [400, 409].includes(error.details.status ?? 0)) return [];
      throw error;
    });
    const all = coderAssignments(task, conversation);
    const start = Number(cursor ?? 0);
    const end = start + limit;
    return {
      agent_id: agentId,
      tasks: all.slice(start, end),
      next_cursor: end < all.length ? String(end) : null,
    };
  }

  async createCoderTask(task: Input<'createCoderTask'>): Promise<FleetAgent> {
    return coderAgent(await this.coder.create(task), await this.templates());
  }

  async steerCoderTask({
    agentId,
    action,
    input,
  }: Input<'steerCoderTask'>): Promise<Output<'steerCoderTask'>> {
    if (action === 'send') {
      if (input === undefined) throw MusterError.at('input', 'Say what to send.');
      const { queued } = await this.coder.send(agentId, input);
      return {
        message: queued ? 'The input is queued until its turn ends.' : 'The agent has taken the input.',
      };
    }
    await this.coder[({ stop: 'pause', start: 'resume', delete: 'delete' } as const)[action]](agentId);
    return { message: `Coder has been told to ${action} the agent, which can take a moment.` };
  }

  /** What has happened since that time, or else happens next. Nothing once the signal ends the wait. An outage is waited out. */
  async nextEvents(since: number, signal: AbortSignal): Promise<CoderEvents> {
    let before: CoderTask[] | undefined;
    while (!signal.aborted) {
      const now = await this.tasks().catch(() => undefined);
      if (now) {
        const events = before ? eventsBetween(before, now) : eventsSince(since, now);
        const coderTime = now.reduce((latest, task) => Math.max(latest, lastChangeOf(task)), since);
        if (events.length > 0) return { events: events.slice(0, FLEET_LIMITS.eventsPerAnswer), coderTime };
        before = now;
      }
      await sleep(LOOK_AGAIN_MS, undefined, { signal }).catch(() => undefined);
    }
    return { events: [], coderTime: since };
  }

  /** They only add capabilities, so the fleet is shown without them too. */
  private templates(): ReturnType<Coder['templates']> {
    return this.impatient.templates().catch(() => []);
  }
}

/** Adds Coder's tasks to a page of Muster's agents, or else a warning. */
export async function withCoder(own: Promise<Fleet>, coder: CoderFleet, query: PageQuery): Promise<Fleet> {
  const [fleet, agents] = await Promise.all([own, coder.list(query).catch(messageOf)]);
  if (typeof agents !== 'string') return appendAgents(fleet, agents, query);
  return { ...fleet, warnings: [...fleet.warnings, `Coder's tasks are left out. ${agents}`] };
}

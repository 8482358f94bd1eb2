import type { RunContext } from '@muster/client/runner';
import { COORDINATION_TOOLS, type EntryContent } from '@muster/contracts';
import { OWN_SERVER } from './mcp-servers';

/** Each agent has its own way to join the names of a server and its tool. */
const OWN_TOOL = new RegExp(
  `^(?:Tool: )?(?:mcp[_.]+)?(?:${OWN_SERVER}[_./]+)?(${COORDINATION_TOOLS.join('|')})\\b`,
);

const SUB_AGENTS = 'Its sub-agents.';
const APPROVAL = 'An approval.';
/** What each of Muster's tools can wait for. */
const WAITS: Record<string, string> = {
  spawn_agents: SUB_AGENTS,
  request_operation: SUB_AGENTS,
  draft_plan: SUB_AGENTS,
  start_discussion: 'A discussion.',
  create_agent: APPROVAL,
  send_message: APPROVAL,
  add_tasks: APPROVAL,
  assign_task: APPROVAL,
  entities_create: APPROVAL,
};

/** Keeps the time for which an agent waits in a call to one of Muster's tools from counting towards its timeout. */
export class ToolWaits {
  private readonly open = new Map<string, { reason: string; end(): void }>();

  constructor(private readonly context: Pick<RunContext, 'waitFor'>) {}

  get isWaitingForSubAgents(): boolean {
    return [...this.open.values()].some(({ reason }) => reason === SUB_AGENTS);
  }

  observe({ type, tool }: EntryContent): void {
    if (!tool) return;
    this.open.get(tool.id)?.end();
    this.open.delete(tool.id);
    const reason = type === 'tool_call' && WAITS[OWN_TOOL.exec(tool.name)?.[1] ?? ''];
    if (!reason) return;
    const answered = new Promise<void>((end) => this.open.set(tool.id, { reason, end }));
    void this.context.waitFor(reason, () => answered);
  }

  /** For the end of a turn, which may leave calls unanswered. */
  endAll(): void {
    for (const { end } of this.open.values()) end();
    this.open.clear();
  }
}

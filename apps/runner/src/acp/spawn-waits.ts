import type { RunContext } from '@muster/client/runner';
import type { EntryContent } from '@muster/contracts';
import { OWN_SERVER } from './mcp-servers';

/** Each agent has its own way to join the names of a server and its tool. */
const SPAWN_TOOL = new RegExp(`^(Tool: )?(mcp[_.]+)?(${OWN_SERVER}[_./]+)?spawn_agents\\b`);

/** Keeps the time for which an agent waits for its sub-agents from counting towards its timeout. */
export class SpawnWaits {
  private readonly endings = new Map<string, () => void>();

  constructor(private readonly context: Pick<RunContext, 'waitFor'>) {}

  observe({ type, tool }: EntryContent): void {
    if (!tool) return;
    this.endings.get(tool.id)?.();
    this.endings.delete(tool.id);
    if (type !== 'tool_call' || !SPAWN_TOOL.test(tool.name)) return;
    const answered = new Promise<void>((resolve) => this.endings.set(tool.id, resolve));
    void this.context.waitFor('Its sub-agents.', () => answered);
  }

  close(): void {
    for (const end of this.endings.values()) end();
  }
}

import { COORDINATION_TOOLS, isToolAllowed, type RunCaller, DELEGATING_TOOLS } from '@muster/contracts';
import { Injectable } from '@nestjs/common';
import type { RunTool } from './run-tool';

/** Each feature adds its tools from a provider's constructor. */
@Injectable()
export class Toolbox {
  private readonly tools = new Map<string, RunTool>();

  add(...tools: RunTool[]): void {
    for (const tool of tools) this.tools.set(tool.name, tool);
  }

  /** In a fixed order, so that a provider's prompt cache holds. */
  toolsFor(caller: RunCaller): RunTool[] {
    const isOffered = (name: string): boolean => {
      // A boss is asked whatever its tools are, so it must be able to answer.
      if (name === 'answer_approval') return caller.decides !== null;
      if (caller.isSubAgent && DELEGATING_TOOLS.some((spawning) => spawning === name)) return false;
      return isToolAllowed(caller, [name, `mcp__muster__${name}`, 'mcp__muster']);
    };
    return COORDINATION_TOOLS.filter(isOffered).flatMap((name) => this.tools.get(name) ?? []);
  }
}

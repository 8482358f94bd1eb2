import { type Agent, type Approval, authorityOf, type Grant, lacksFor } from '@muster/contracts';
import type { Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { AgentsRepository } from '../agents/agents.repository';
import type { StoredRun } from '../runs/run-row';
import { requestOf } from './approval-row';
import { cover, type Standing } from './coverage';
import { GrantsRepository } from './grants.repository';

/** What agents may do as things are now, which can differ from when their runs began. */
@Injectable()
export class Standings {
  constructor(
    private readonly agents: AgentsRepository,
    private readonly grants: GrantsRepository,
  ) {}

  /** A run outlives the removal of its agent. */
  async agentOf(tx: Transaction, { projectId, agentId, agent }: StoredRun): Promise<Agent | undefined> {
    return (agentId ? await this.agents.find(tx, projectId, agentId) : undefined) ?? agent ?? undefined;
  }

  /** For what a run would do itself, or would have `targetAgentId` do. `call` may have used a grant up already. */
  async of(
    tx: Transaction,
    run: StoredRun,
    targetAgentId: string | null,
    call?: string,
  ): Promise<Standing<Grant>> {
    const { projectId, agentId, request } = run;
    if (targetAgentId !== agentId) {
      const holder = { projectId, agentId: targetAgentId, fromAgentId: agentId };
      return {
        authority: null,
        allowedCommands: [],
        grants: agentId ? await this.grants.listUsable(tx, holder, call) : [],
      };
    }
    return {
      authority: authorityOf(await this.agentOf(tx, run)),
      allowedCommands: [...(request.allowedCommands ?? []), ...(request.workspace?.setup ?? [])],
      grants: await this.grants.listUsable(tx, { projectId, agentId, runId: run.id }, call),
    };
  }

  /** Nobody grants what they lack. Empty if this agent could do the same itself, as often as it liked. */
  async lacksToApprove(tx: Transaction, approval: Approval, agentId: string): Promise<string[]> {
    const request = requestOf(approval);
    const agent = await this.agents.find(tx, approval.projectId, agentId);
    if (!request || !agent) return ['the standing'];
    const authority = authorityOf(agent);
    const grants = await this.grants.listUsable(tx, { projectId: approval.projectId, agentId });
    const standing = { authority, allowedCommands: [], grants: grants.filter(({ permanent }) => permanent) };
    return cover(request, standing) ? [] : lacksFor(authority, request);
  }
}

import { type Approval, HUMAN, isApprovalOpen, lineOf, PRIORITIES } from '@muster/contracts';
import { Outbox, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { AgentsRepository } from '../agents/agents.repository';
import { RunnerOrders } from '../matching/runner-orders';
import { RunLifecycle } from '../runs/run-lifecycle';
import type { StoredRun } from '../runs/run-row';
import { RunsRepository } from '../runs/runs.repository';
import { firstOfSession, runBeside } from '../sessions/follow-on-runs';
import { Presence } from '../team/presence';
import { type ApprovalDraft, type ApprovalRow, requestOf, toApproval } from './approval-row';
import { ApprovalsRepository, type Resolution, type Routing } from './approvals.repository';
import { approversOf, firstApprover, nextApprover } from './approvers';
import { Standings } from './standings';
import { decisionPrompt } from './wording';

type AnswerListener = (tx: Transaction, approval: Approval) => Promise<void>;

/** The life of a request for approval. Call each method inside `Matcher.matchAfter`. */
@Injectable()
export class ApprovalDesk {
  private readonly listeners: AnswerListener[] = [];

  constructor(
    private readonly repository: ApprovalsRepository,
    private readonly agents: AgentsRepository,
    private readonly presence: Presence,
    private readonly standings: Standings,
    private readonly runs: RunsRepository,
    private readonly lifecycle: RunLifecycle,
    private readonly orders: RunnerOrders,
    private readonly outbox: Outbox,
  ) {
    lifecycle.onAgentRunsFinished((tx, ended) => this.followRuns(tx, ended));
  }

  onAnswered(listener: AnswerListener): void {
    this.listeners.push(listener);
  }

  async open(tx: Transaction, draft: ApprovalDraft): Promise<ApprovalRow | undefined> {
    const approval = await this.repository.insert(tx, draft);
    return approval && this.submit(tx, approval);
  }

  /** Puts a new or withdrawn request before its first approver. Only a person decides what is no agent's operation. */
  async submit(tx: Transaction, approval: ApprovalRow): Promise<ApprovalRow> {
    const { projectId, urgency } = approval;
    const approvers = requestOf(approval)
      ? approversOf(approval, await this.agents.bosses(tx, projectId))
      : [];
    // Whoever has passed it up is not asked again.
    const { escalations, approverAgentId: last } = approval;
    if (escalations.length > 0)
      return this.route(tx, approval, {
        status: 'escalated',
        approverAgentId: approvers.includes(last) ? last : HUMAN,
        escalations,
      });
    const available = await this.presence.reachableAmong(
      tx,
      projectId,
      urgency === 'urgent' ? approvers.slice(0, 2) : [],
    );
    const approverAgentId = firstApprover(approvers, urgency, (id) => available.has(id));
    return this.route(tx, approval, {
      status: 'pending',
      approverAgentId,
      escalations,
    });
  }

  /** `byRunId` is the run that says so, which is left to end by itself. */
  async escalate(
    tx: Transaction,
    approval: ApprovalRow,
    { by = 'muster', reason }: { by?: string; reason: string },
    byRunId?: string,
  ): Promise<ApprovalRow> {
    const from = approval.approverAgentId;
    const to = nextApprover(approversOf(approval, await this.agents.bosses(tx, approval.projectId)), from);
    const escalations = [...approval.escalations, { from, to, by, reason, at: new Date().toISOString() }];
    const routed = await this.route(tx, approval, { status: 'escalated', approverAgentId: to, escalations });
    await this.dismissApprover(tx, approval, byRunId);
    return routed;
  }

  async close(
    tx: Transaction,
    before: ApprovalRow,
    resolution: Resolution,
    byRunId?: string,
  ): Promise<ApprovalRow> {
    const approval = await this.repository.resolve(tx, before.id, resolution);
    const isAnswer = resolution.status !== 'withdrawn';
    await this.announce(tx, isAnswer ? 'approval.answered' : 'approval.withdrawn', approval);
    await this.dismissApprover(tx, before, byRunId);
    if (!isAnswer) return approval;

    for (const listener of this.listeners) await listener(tx, toApproval(approval));
    const waiting = approval.runId ? [approval.runId] : [];
    await this.runs.wake(tx, waiting);
    for (const run of await this.runs.load(tx, waiting)) if (!run.finishedAt) this.orders.notify(tx, run);
    return approval;
  }

  /** Nobody waits for them any more. An answer that has come, or still comes, is kept for the next to ask the same. */
  async withdrawOfRuns(tx: Transaction, runIds: string[], callKey?: string): Promise<void> {
    for (const approval of await this.repository.abandon(tx, runIds, callKey))
      await this.withdraw(tx, approval);
  }

  async withdraw(tx: Transaction, approval: ApprovalRow): Promise<void> {
    if (isApprovalOpen(approval.status))
      await this.close(tx, approval, { status: 'withdrawn', resolvedBy: null });
  }

  private async followRuns(tx: Transaction, ended: StoredRun[]): Promise<void> {
    await this.withdrawOfRuns(
      tx,
      ended.map(({ id }) => id),
    );
    const deciders = new Map(
      ended.filter(({ request }) => request.lineage?.decides).map((run) => [run.id, run]),
    );
    if (deciders.size === 0) return;
    for (const approval of await this.repository.listLeftUndecidedBy(tx, [...deciders.keys()])) {
      const failure = deciders.get(approval.decisionRunId ?? '')?.failure;
      const reason = failure
        ? `Its run failed: ${lineOf(failure.message, 300)}`
        : 'Its run ended with no decision.';
      await this.escalate(tx, approval, { reason });
    }
  }

  private async route(
    tx: Transaction,
    before: ApprovalRow,
    routing: Omit<Routing, 'decisionRunId'>,
  ): Promise<ApprovalRow> {
    const decisionRunId = routing.approverAgentId === HUMAN ? null : randomUUID();
    const approval = await this.repository.route(tx, before.id, { ...routing, decisionRunId });
    await this.announce(tx, 'approval.requested', approval);
    if (decisionRunId) await this.runApprover(tx, approval, decisionRunId);
    return approval;
  }

  private async runApprover(tx: Transaction, approval: ApprovalRow, id: string): Promise<void> {
    const [asker] = (await this.runs.load(tx, [approval.runId as string])) as [StoredRun];
    const prompt = decisionPrompt(
      approval,
      await this.standings.lacksToApprove(tx, approval, approval.approverAgentId),
    );
    const order = runBeside(asker, id, { kind: 'prompt', prompt, agentId: approval.approverAgentId });
    await this.lifecycle.enqueue(tx, [
      {
        ...order,
        title: `Decide: ${approval.summary}`,
        priority: Math.max(order.priority, PRIORITIES.urgent),
        continues: true,
        // It reads at most, so it need not wait for dependencies to be installed.
        workspace: order.workspace && { ...order.workspace, setup: [] },
        lineage: { ...firstOfSession(id), planId: asker.planId ?? undefined, decides: approval.id },
      },
    ]);
  }

  private async dismissApprover(
    tx: Transaction,
    { decisionRunId }: ApprovalRow,
    byRunId?: string,
  ): Promise<void> {
    if (decisionRunId && decisionRunId !== byRunId) await this.lifecycle.cancel(tx, [decisionRunId]);
  }

  private async announce(
    tx: Transaction,
    type: 'approval.requested' | 'approval.answered' | 'approval.withdrawn',
    approval: ApprovalRow,
  ): Promise<void> {
    const { projectId, planId, runId } = approval;
    const scope = { projectId, planId: planId ?? undefined, runId: runId ?? undefined };
    await this.outbox.add(tx, [{ type, ...scope, data: toApproval(approval) }]);
  }
}

import { type Approval, HUMAN, LIMITS, MusterError } from '@muster/contracts';
import { Outbox, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { AgentsRepository } from '../agents/agents.repository';
import { ApprovalDesk } from '../approvals/approval-desk';
import { RunnerOrders } from '../matching/runner-orders';
import { ProjectsService } from '../projects/projects.service';
import { RunLifecycle } from '../runs/run-lifecycle';
import type { StoredRun } from '../runs/run-row';
import { RunsRepository } from '../runs/runs.repository';
import { type MessageDraft, type MessageRow, MessagesRepository, toMessage } from './messages.repository';
import { replyOf, wakingRun } from './waking-run';

/** Stores messages and gets them to their readers. Call each method inside `Matcher.matchAfter`. */
@Injectable()
export class MailRoom {
  constructor(
    private readonly repository: MessagesRepository,
    private readonly agents: AgentsRepository,
    private readonly projects: ProjectsService,
    private readonly runs: RunsRepository,
    private readonly lifecycle: RunLifecycle,
    private readonly approvals: ApprovalDesk,
    private readonly orders: RunnerOrders,
    private readonly outbox: Outbox,
  ) {
    lifecycle.onAgentRunsFinished((tx, ended) => this.followRuns(tx, ended));
    approvals.onAnswered((tx, approval) => this.release(tx, approval));
  }

  /** It wakes nobody, so it needs no lock. */
  async store(tx: Transaction, draft: MessageDraft): Promise<MessageRow> {
    return this.announce(tx, await this.repository.insert(tx, draft));
  }

  /** To the given run, or else to wherever its recipient will read it soonest. */
  async send(tx: Transaction, draft: MessageDraft, reader?: StoredRun): Promise<MessageRow> {
    const message = await this.repository.insert(tx, draft);
    if (reader) return this.announce(tx, await this.queue(tx, message, reader));
    return this.announce(
      tx,
      await (message.round > LIMITS.rounds ? this.hold(tx, message) : this.deliver(tx, message)),
    );
  }

  private async deliver(tx: Transaction, message: MessageRow): Promise<MessageRow> {
    const { projectId, recipient } = message;
    const reader = await this.load(tx, await this.repository.findReader(tx, projectId, recipient));
    if (reader) return this.queue(tx, message, reader);
    if (!(await this.agents.find(tx, projectId, recipient)))
      return this.repository.place(tx, message, 'stored');
    const other = await this.load(
      tx,
      message.fromRunId ?? (await this.repository.findLastRunOf(tx, projectId, recipient)),
    );
    const order = wakingRun(randomUUID(), message, await this.projects.get(projectId, tx), other);
    await this.lifecycle.enqueue(tx, [order]);
    return this.repository.place(tx, message, 'delivered', order.id);
  }

  private queue(tx: Transaction, message: MessageRow, reader: StoredRun): Promise<MessageRow> {
    this.orders.notify(tx, reader);
    return this.repository.place(tx, message, 'queued', reader.id);
  }

  private async hold(tx: Transaction, message: MessageRow): Promise<MessageRow> {
    const { projectId, sender, recipient, body, fromRunId } = message;
    if (await this.repository.findHeld(tx, projectId, sender, recipient))
      throw new MusterError(
        'invalid_state',
        `Your last message to ${recipient} still waits for a person. Send no more.`,
      );
    const summary = `Agents have woken each other ${LIMITS.rounds} times in a row, and ${sender} wants to write to ${recipient} again`;
    const planId = (await this.load(tx, fromRunId ?? undefined))?.planId ?? null;
    await this.approvals.open(tx, {
      ...{
        id: randomUUID(),
        projectId,
        targetAgentId: recipient,
        requestingAgentId: sender,
        urgency: 'normal',
      },
      ...{ operation: 'continue_conversation', summary, planId, taskId: null, taskKey: null },
      operationDetails: { originalRequest: summary, parameters: { from: sender, to: recipient, body } },
    });
    return this.repository.place(tx, message, 'held');
  }

  private async release(tx: Transaction, approval: Approval): Promise<void> {
    const { projectId, operation, requestingAgentId, targetAgentId, status } = approval;
    if (operation !== 'continue_conversation') return;
    const message = await this.repository.findHeld(
      tx,
      projectId,
      requestingAgentId ?? '',
      targetAgentId ?? '',
    );
    if (!message) return;
    await (status === 'approved'
      ? this.deliver(tx, { ...message, round: 0 })
      : this.repository.place(tx, message, 'stored'));
  }

  private async followRuns(tx: Transaction, ended: StoredRun[]): Promise<void> {
    const cancelled = new Set(ended.filter(({ status }) => status === 'cancelled').map(({ id }) => id));
    for (const message of await this.repository.listUnread(
      tx,
      ended.map(({ id }) => id),
    )) {
      // Whoever cancels a run does not want another to start.
      await (cancelled.has(message.runId ?? '')
        ? this.repository.place(tx, message, 'stored')
        : this.deliver(tx, message));
    }
    for (const run of ended) {
      const { id, projectId, agentId, request } = run;
      const reply = request.lineage?.wokenBy === 'person' && replyOf(run);
      if (reply && agentId)
        await this.store(tx, { ...reply, projectId, sender: agentId, recipient: HUMAN, fromRunId: id });
    }
  }

  private async load(tx: Transaction, runId: string | undefined): Promise<StoredRun | undefined> {
    return runId ? (await this.runs.load(tx, [runId]))[0] : undefined;
  }

  private async announce(tx: Transaction, message: MessageRow): Promise<MessageRow> {
    const { projectId, fromRunId } = message;
    await this.outbox.add(tx, [
      { type: 'chat_message', projectId, runId: fromRunId ?? undefined, data: toMessage(message) },
    ]);
    return message;
  }
}

import type { MusterEvent } from '@muster/contracts';
import { Outbox, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { PlansRepository } from '../plans/plans.repository';
import { TasksRepository } from '../tasks/tasks.repository';
import { Cascade, type Happening } from './cascade';
import type { TaskEvent } from './progress';

export const FOLLOWED_EVENTS = [
  'run.started',
  'run.waiting',
  'run.requeued',
  'run.finished',
  'timer.fired',
] as const;
export type FollowedEvent = MusterEvent<(typeof FOLLOWED_EVENTS)[number]>;

function toTaskEvent({ type, data }: FollowedEvent): TaskEvent {
  if (type === 'timer.fired') return { type: 'timer-fired', timerId: data.timerId };
  const { runId, version } = data;
  switch (type) {
    case 'run.started':
      return { type: 'run-moved', runId, version, isRunning: true, waitingFor: null };
    case 'run.waiting':
      return { type: 'run-moved', runId, version, isRunning: true, waitingFor: data.waitingFor };
    case 'run.requeued':
      return {
        type: 'run-moved',
        runId,
        version,
        isRunning: false,
        waitingFor: 'Its runner is gone; it waits for another.',
      };
    case 'run.finished':
      return {
        type: 'run-finished',
        runId,
        outcome: data.outcome,
        workedAt: { demands: data.demands, place: data.place },
      };
  }
}

@Injectable()
export class AttemptsService {
  constructor(
    private readonly plans: PlansRepository,
    private readonly tasks: TasksRepository,
    private readonly outbox: Outbox,
  ) {}

  /** Moves tasks on by what their runs and timers did. Runs outside any plan are not ours. */
  async follow(tx: Transaction, events: FollowedEvent[]): Promise<void> {
    const ours = events.flatMap((event) => {
      const about = event.type === 'timer.fired' ? event.data : event.data.labels;
      return about?.planId ? [{ planId: about.planId, taskId: about.taskId, event: toTaskEvent(event) }] : [];
    });
    if (ours.length === 0) return;
    await this.plans.lock(tx, [...new Set(ours.map(({ planId }) => planId))]);
    const loaded = await this.tasks.load(tx, [...new Set(ours.map(({ taskId }) => taskId))]);
    const tasks = new Map(loaded.map((task) => [task.id, task]));
    await this.tell(
      tx,
      ours.flatMap(({ taskId, event }) => {
        const task = tasks.get(taskId);
        return task ? [{ task, event }] : [];
      }),
    );
  }

  /** The caller holds the plans' lock. The status of `planIds` is reviewed even if no task of theirs ends. */
  async tell(tx: Transaction, happenings: Happening[], planIds: string[] = []): Promise<void> {
    await this.outbox.add(tx, await new Cascade(tx, this.plans, this.tasks).run(happenings, planIds));
  }
}

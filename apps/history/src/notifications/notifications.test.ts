import { type MusterEvent, notificationSchema, uuidSchema } from '@muster/contracts';
import { randomUUID } from 'node:crypto';
import { withNotifications } from './with-notifications';

const event = (type: string, data: object, at = '2026-01-01T10:00:00.000Z') =>
  ({ id: randomUUID(), type, at, data }) as MusterEvent;
const told = (...events: MusterEvent[]) =>
  withNotifications(events)
    .filter(({ onceId }) => onceId && uuidSchema.parse(onceId))
    .map(({ event }) => notificationSchema.parse(event.data))
    .map(({ event_type, severity }) => `${event_type} ${severity}`);

const task = { id: 't', kind: 'task', attempts: 1 };
const failed = { runId: 'r', outcome: { status: 'failed', failure: { message: 'No.' } } };

test.each([
  ['task.updated', { ...task, status: 'completed' }, 'task_completion info'],
  ['task.updated', { ...task, status: 'failed' }, 'agent_failure critical'],
  ['task.updated', { ...task, status: 'in-progress' }, ''],
  ['task.updated', { ...task, status: 'completed', kind: 'branch' }, ''],
  ['run.finished', failed, 'agent_failure critical'],
  ['run.finished', { ...failed, labels: {} }, ''],
  ['run.finished', { ...failed, parentRunId: 'p' }, ''],
  ['plan.updated', { status: 'failed' }, 'plan_finished warning'],
  ['plan.updated', { status: 'paused' }, ''],
  ['approval.requested', { id: 'a', approverAgentId: 'human' }, 'approval_waiting warning'],
  ['approval.requested', { id: 'a', approverAgentId: 'boss' }, ''],
  ['runner.disconnected', {}, 'agent_disconnected warning'],
  ['capacity.short', { slots: 0 }, 'capacity_warning critical'],
  ['schedule.paused', {}, 'schedule_paused critical'],
])('%s with %j tells "%s"', (type, data, expected) => expect(told(event(type, data)).join()).toBe(expected));

test('a task that changes after it has ended is told of once, and again only for another attempt', () => {
  const ended = (attempts) => event('task.updated', { ...task, status: 'failed', attempts });
  expect(told(ended(1), ended(1), ended(2))).toHaveLength(2);
});

test('a schedule that keeps skipping is told of once an hour', () => {
  const skip = (time) =>
    event('schedule.skipped', { scheduleId: 's', reason: 'overlap' }, `2026-01-01T${time}Z`);
  expect(told(skip('10:00:00'), skip('10:59:59'), skip('11:00:00'))).toEqual(
    Array(2).fill('firing_skipped warning'),
  );
});

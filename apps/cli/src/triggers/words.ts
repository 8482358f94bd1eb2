import { lineOf, type Trigger } from '@muster/contracts';
import { elapsed } from '../support/time';
import { count, oneLine } from '../support/output';

export function whenOf({ on = [], webhook, filter = {} }: Trigger): string {
  const events = on.join(' or ');
  const source = webhook ? `${events || 'any delivery'} by ${webhook} webhook` : events;
  const conditions = Object.entries(filter).map(
    ([path, values]) => `${path} is ${values.map(String).join(' or ')}`,
  );
  return oneLine(conditions.length > 0 ? `${source}, if ${conditions.join(' and ')}` : source);
}

export function workOf({ prompt, command, plan, agentId }: Trigger, length: number): string {
  const work = plan
    ? `plan ${plan.name ?? ''} (${count(plan.taskCount, 'task')})`
    : (prompt ?? `$ ${command}`);
  return lineOf(oneLine(agentId ? `${agentId}: ${work}` : work), length);
}

export function stateOf({ enabled, webhook, hasSecret }: Trigger): string {
  if (!enabled) return 'paused';
  return webhook && !hasSecret ? 'needs a secret' : 'active';
}

export function ago(time: string | null): string {
  return time ? `${elapsed(time)} ago` : 'never';
}

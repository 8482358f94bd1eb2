import { conditionOf, lineOf, type Trigger } from '@muster/contracts';
import { elapsed } from '../support/time';
import { count, oneLine } from '../support/output';

export function whenOf(trigger: Trigger): string {
  return oneLine(conditionOf(trigger));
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

import { HUMAN, type Urgency } from '@muster/contracts';
import { chainAbove } from '../agents/reporting-lines';

export interface Parties {
  targetAgentId: string | null;
  requestingAgentId: string | null;
}

/** The agents that may decide, nearest first: the bosses of the one that would act, but never the one that asked. */
export function approversOf(
  { targetAgentId, requestingAgentId }: Parties,
  bosses: ReadonlyMap<string, string | null>,
): string[] {
  return targetAgentId ? chainAbove(targetAgentId, bosses).filter((id) => id !== requestingAgentId) : [];
}

export function firstApprover(
  approvers: readonly string[],
  urgency: Urgency,
  isAvailable: (id: string) => boolean,
): string {
  if (urgency === 'critical') return approvers.at(-1) ?? HUMAN;
  const available = urgency === 'urgent' ? approvers.slice(0, 2).find(isAvailable) : undefined;
  return available ?? approvers[0] ?? HUMAN;
}

/** An approver that has left the chain leaves it to a person. */
export function nextApprover(approvers: readonly string[], current: string): string {
  const index = approvers.indexOf(current);
  return (index >= 0 && approvers[index + 1]) || HUMAN;
}

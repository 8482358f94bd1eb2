import type { ActionDraft } from '@muster/contracts';
import type { Departure } from './launch';

/** For `@> ANY`: an action that names the agent contains one of these. */
export function mentionsOf(agent: string): string[] {
  const inPlans = [{ tasks: [{ agent }] }, { defaults: { agent } }, { repair: { agent } }];
  return [{ agentId: agent }, ...inPlans.map((plan) => ({ plan }))].map((part) => JSON.stringify(part));
}

/** The action with the heir wherever it named the agent. Undefined if nobody can take it over. */
export function handedOver<Action extends ActionDraft>(
  action: Action,
  { agentId, heirId }: Pick<Departure, 'agentId' | 'heirId'>,
): Action | undefined {
  // A command was written for one home folder, and could do harm in the heir's.
  if (!heirId || action.type === 'command') return undefined;
  const passOn = <Part extends { agent?: string }>(part: Part): Part =>
    part.agent === agentId ? { ...part, agent: heirId } : part;
  const { plan } = action;
  return {
    ...action,
    agentId: action.agentId === agentId ? heirId : action.agentId,
    plan: plan && {
      ...plan,
      tasks: plan.tasks.map(passOn),
      defaults: plan.defaults && passOn(plan.defaults),
      repair: plan.repair && passOn(plan.repair),
    },
  };
}

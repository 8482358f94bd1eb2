import { Bus, request } from '@muster/bus';
import {
  ACP_PROFILES,
  type Action,
  type ActionDraft,
  actionFaults,
  actionOf,
  allItems,
  didYouMean,
  type FieldFault,
  internalOperations,
  LIMITS,
  MusterError,
  operations,
  type Project,
  submissionFaults,
  toFault,
} from '@muster/contracts';
import { checkPlan } from '@muster/plans';
import { Injectable } from '@nestjs/common';

/** What an action is checked against. */
export interface Surroundings {
  project: Project;
  agentIds: string[];
}

export function faultsOfAction(action: Action, { project, agentIds }: Surroundings): FieldFault[] {
  const faults = actionFaults(action);
  const { agentId, plan } = action;
  const known = [...agentIds, ...Object.keys(plan?.agents ?? {}), ...ACP_PROFILES];
  if (agentId && !known.includes(agentId)) {
    const message = `The project "${project.id}" has no agent "${agentId}".${didYouMean(agentId, known)}`;
    faults.push({ path: ['agentId'], message });
  }
  if (!plan || faults.length > 0) return faults;

  const checked = checkPlan(plan, { knownAgents: agentIds });
  const planFaults = checked.ok
    ? submissionFaults({ ...checked.plan, repo: plan.repo ?? project.gitConfig?.url })
    : checked.faults;
  return planFaults.map(({ path, message }) => ({ path: ['plan', ...path], message }));
}

/** Checks what a schedule or a trigger starts when it is saved, since nobody is there to ask when it fires. */
@Injectable()
export class Actions {
  constructor(private readonly bus: Bus) {}

  /** Refuses a faulty action. Call `install` once its schedule or trigger is known to be good too. */
  async check(projectId: string, draft: ActionDraft): Promise<Action> {
    const action = actionOf(draft);
    const faults = faultsOfAction(action, await this.surroundingsOf(projectId));
    if (faults.length > 0) throw MusterError.fromFaults(faults.map(toFault));
    return action;
  }

  /** Saves a plan's agents in the project. They are not saved again at each firing, so later changes stay. */
  async install(projectId: string, { plan }: ActionDraft): Promise<void> {
    if (plan?.agents)
      await request(this.bus, internalOperations.saveTeam, { projectId, agents: plan.agents });
  }

  async surroundingsOf(projectId: string): Promise<Surroundings> {
    const query = { projectId, visibility: 'all', limit: LIMITS.pageSize } as const;
    const [project, agents] = await Promise.all([
      request(this.bus, internalOperations.readProject, { projectId }),
      allItems((cursor) => request(this.bus, operations.listAgents, { ...query, cursor })),
    ]);
    await request(this.bus, internalOperations.noteProject, project);
    return { project, agentIds: agents.map(({ id }) => id) };
  }
}

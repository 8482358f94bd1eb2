import { Bus, request } from '@muster/bus';
import {
  allItems,
  internalOperations,
  LIMITS,
  MusterError,
  operations,
  type Plan,
  type PlanFile,
  type Project,
  submissionFaults,
  toFault,
} from '@muster/contracts';
import { checkPlan } from '@muster/plans';
import { Injectable } from '@nestjs/common';

/** A plan that names no repository uses its project's. */
function inProject(plan: PlanFile, { gitConfig }: Project): PlanFile {
  if (!gitConfig || (plan.repo ?? gitConfig.url) !== gitConfig.url) return plan;
  return { ...plan, repo: gitConfig.url, base: plan.base ?? gitConfig.defaultRef };
}

/** Submitting a plan spans two services: the coordinator keeps its agents and the dispatcher its tasks. */
@Injectable()
export class PlanSubmission {
  constructor(private readonly bus: Bus) {}

  async submit(projectId: string, input: unknown, idempotencyKey: string | undefined): Promise<Plan> {
    const [project, knownAgents] = await Promise.all([
      request(this.bus, internalOperations.readProject, { projectId }),
      this.agentIdsOf(projectId),
    ]);
    const checked = checkPlan(input, { knownAgents });
    if (!checked.ok) throw MusterError.fromFaults(checked.faults.map(toFault));
    const plan = inProject(checked.plan, project);
    const faults = submissionFaults(plan);
    if (faults.length > 0) throw MusterError.fromFaults(faults.map(toFault));

    // Agents first: they must exist when the first run starts.
    if (plan.agents)
      await request(
        this.bus,
        internalOperations.saveTeam,
        { projectId, agents: plan.agents },
        { idempotencyKey },
      );
    return request(this.bus, internalOperations.startPlan, { projectId, plan }, { idempotencyKey });
  }

  private async agentIdsOf(projectId: string): Promise<string[]> {
    const agents = await allItems((cursor) =>
      request(this.bus, operations.listAgents, {
        projectId,
        visibility: 'all',
        cursor,
        limit: LIMITS.pageSize,
      }),
    );
    return agents.map(({ id }) => id);
  }
}

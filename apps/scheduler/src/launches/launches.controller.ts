import { Bus, request } from '@muster/bus';
import {
  type Empty,
  isFinished,
  operations,
  type FinalOutcome,
  internalOperations,
  type MusterEvent,
  type Project,
} from '@muster/contracts';
import { Database, Handles, OnEvents, type Transaction } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { endingOfPlan, endingOfRun } from './endings';
import { Launcher } from './launcher';
import { ProjectCopies } from './project-copies';

@Controller()
export class LaunchesController {
  constructor(
    private readonly database: Database,
    private readonly bus: Bus,
    private readonly launcher: Launcher,
    private readonly projects: ProjectCopies,
  ) {}

  @Handles(internalOperations.noteProject)
  async noteProject(project: Project): Promise<Empty> {
    await this.projects.save(this.database, project);
    return {};
  }

  @OnEvents('project.updated', 'fleet.updated')
  async followHolds(
    tx: Transaction,
    events: MusterEvent<'project.updated' | 'fleet.updated'>[],
  ): Promise<void> {
    for (const { type, at, data } of events) {
      if (type === 'project.updated') await this.projects.save(tx, data);
      else await this.projects.saveFleet(tx, data.paused, at);
    }
  }

  @OnEvents('agent.retired')
  async followAgents(tx: Transaction, events: MusterEvent<'agent.retired'>[]): Promise<void> {
    for (const { data, at } of events) await this.launcher.retireAgent(tx, { ...data, at });
  }

  @OnEvents('plan.updated')
  followPlans(tx: Transaction, events: MusterEvent<'plan.updated'>[]): Promise<void> {
    const ended = new Map(
      events.filter(({ data }) => isFinished(data.status)).map(({ data }) => [data.id, data]),
    );
    return this.launcher.end(tx, [...ended.keys()], async ({ id, projectId }) => {
      const plan = await request(this.bus, operations.getPlan, { projectId, planId: id });
      // It may have been retried since.
      return endingOfPlan({ ...plan, ...ended.get(id) });
    });
  }

  @OnEvents('solo-run.finished')
  followRuns(tx: Transaction, events: MusterEvent<'solo-run.finished'>[]): Promise<void> {
    const outcomes = new Map(events.map(({ data }) => [data.runId, data.outcome]));
    return this.launcher.end(tx, [...outcomes.keys()], async ({ id }) =>
      endingOfRun(outcomes.get(id) as FinalOutcome),
    );
  }
}

import {
  type Empty,
  type FinalOutcome,
  internalOperations,
  type MusterEvent,
  type Project,
} from '@muster/contracts';
import { Database, Handles, OnEvents, type Transaction } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { endingOfRun } from './endings';
import { Launcher } from './launcher';
import { ProjectCopies } from './project-copies';

@Controller()
export class LaunchesController {
  constructor(
    private readonly database: Database,
    private readonly launcher: Launcher,
    private readonly projects: ProjectCopies,
  ) {}

  @Handles(internalOperations.noteProject)
  async noteProject(project: Project): Promise<Empty> {
    await this.projects.save(this.database, project);
    return {};
  }

  @OnEvents('solo-run.finished')
  followRuns(tx: Transaction, events: MusterEvent<'solo-run.finished'>[]): Promise<void> {
    const outcomes = new Map(events.map(({ data }) => [data.runId, data.outcome]));
    return this.launcher.end(tx, [...outcomes.keys()], async ({ id }) =>
      endingOfRun(outcomes.get(id) as FinalOutcome),
    );
  }
}

import { Bus, request } from '@muster/bus';
import {
  type ActionDraft,
  actionOf,
  type ExpandedManifest,
  expandManifest,
  faultsWithin,
  formatPath,
  type Input,
  internalOperations,
  MusterError,
  operations,
  type Output,
  scheduleSettingsSchema,
  type Stated,
  toFault,
  triggerFaults,
} from '@muster/contracts';
import { Handles } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { Actions, faultsOfAction } from './actions';

type Change = Output<'applyManifest'>['items'][number];

/** A manifest spans the coordinator and the scheduler, so all of it is checked before any of it is stored. */
@Controller()
export class ManifestsController {
  constructor(
    private readonly bus: Bus,
    private readonly actions: Actions,
  ) {}

  @Handles(operations.applyManifest)
  async apply({ projectId, ...manifest }: Input<'applyManifest'>): Promise<Output<'applyManifest'>> {
    const expanded = expandManifest(manifest);
    const { agents, schedules, triggers } = expanded;
    await this.check(projectId, expanded);
    await this.sendToScheduler(projectId, expanded, { dryRun: true });

    const team = { projectId, agents, mcpServers: manifest.mcpServers };
    const { items } = await request(this.bus, internalOperations.saveTeam, team);
    for (const { definition } of [...schedules, ...triggers])
      await this.actions.install(projectId, definition);
    return { items: [...items, ...(await this.sendToScheduler(projectId, expanded, { dryRun: false }))] };
  }

  private async check(
    projectId: string,
    { agents, schedules, triggers, faults: own }: ExpandedManifest,
  ): Promise<void> {
    const faults = [
      ...own,
      ...triggers.flatMap((trigger) => faultsWithin(trigger, triggerFaults(trigger.definition))),
    ];
    const all: Stated<ActionDraft>[] = [...schedules, ...triggers];
    if (all.length > 0) {
      const { project, agentIds } = await this.actions.surroundingsOf(projectId);
      const surroundings = { project, agentIds: [...agentIds, ...Object.keys(agents)] };
      faults.push(
        ...all.flatMap((each) => faultsWithin(each, faultsOfAction(actionOf(each.definition), surroundings))),
      );
    }
    if (faults.length > 0) throw MusterError.fromFaults(faults.map(toFault));
  }

  /** Asks nothing for a manifest of agents alone, which can so be applied while the scheduler is down. */
  private async sendToScheduler(
    projectId: string,
    manifest: ExpandedManifest,
    { dryRun }: { dryRun: boolean },
  ): Promise<Change[]> {
    const changes: Change[] = [];
    if (manifest.schedules.length > 0) {
      const schedules = manifest.schedules.map(({ id, path, definition }) => ({
        id,
        path: formatPath(path),
        settings: scheduleSettingsSchema.parse(definition),
        action: actionOf(definition),
      }));
      const { items } = await request(this.bus, internalOperations.applySchedules, {
        projectId,
        schedules,
        dryRun,
      });
      changes.push(...items.map((item) => ({ kind: 'schedule' as const, ...item })));
    }
    if (manifest.triggers.length > 0) {
      const triggers = Object.fromEntries(manifest.triggers.map(({ id, definition }) => [id, definition]));
      const { items } = await request(this.bus, internalOperations.applyTriggers, {
        projectId,
        triggers,
        dryRun,
      });
      changes.push(...items.map((item) => ({ kind: 'trigger' as const, ...item })));
    }
    return changes;
  }
}

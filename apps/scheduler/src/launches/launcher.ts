import { Database, Loops, Outbox, type Sql, type Transaction } from '@muster/platform';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import type { Departure, Launch, LaunchEnding, LaunchOrder } from './launch';
import { launchEvent } from './launch-events';
import { LaunchesRepository } from './launches.repository';
import { ProjectCopies } from './project-copies';

const PRUNE_INTERVAL_MS = 3_600_000;

type EndListener = (tx: Transaction, launch: Launch, ending: LaunchEnding) => Promise<void>;
type DepartureListener = (tx: Transaction, departure: Departure) => Promise<void>;

/** Starts the actions of schedules and triggers, and tells them how each ended. */
@Injectable()
export class Launcher implements OnApplicationBootstrap {
  private readonly listeners = new Map<Launch['source'], EndListener>();
  private readonly departureListeners: DepartureListener[] = [];

  constructor(
    private readonly database: Database,
    private readonly repository: LaunchesRepository,
    private readonly projects: ProjectCopies,
    private readonly outbox: Outbox,
    private readonly loops: Loops,
  ) {}

  onApplicationBootstrap(): void {
    this.loops.every(PRUNE_INTERVAL_MS, 'prune launches', () =>
      this.database.prune('launches', "finished_at < now() - interval '7 days'"),
    );
  }

  /** `listener` hears once of each end, in the transaction that records it. Call this in `onModuleInit`. */
  onEnded(source: Launch['source'], listener: EndListener): void {
    this.listeners.set(source, listener);
  }

  /** `listener` hears when an agent that actions may name is gone. Call this in `onModuleInit`. */
  onAgentRetired(listener: DepartureListener): void {
    this.departureListeners.push(listener);
  }

  async retireAgent(tx: Transaction, departure: Departure): Promise<void> {
    for (const listener of this.departureListeners) await listener(tx, departure);
  }

  /** The action starts if, and only if, `tx` commits. A key that has been used gives its launch and starts nothing. */
  async start(tx: Transaction, order: LaunchOrder): Promise<Launch & { isNew: boolean; bytes: number }> {
    const id = randomUUID();
    const event = launchEvent(id, order, await this.projects.repositoryOf(tx, order.projectId));
    const kind = event.type === 'plan.wanted' ? 'plan' : 'run';
    const launch = await this.repository.insert(tx, { ...order, id, kind, round: order.round ?? 0 });
    const isNew = launch.id === id;
    if (isNew) await this.outbox.add(tx, [event]);
    return { ...launch, isNew, bytes: Buffer.byteLength(JSON.stringify(event)) };
  }

  /** The launches behind any of these runs and plans, by the id of the run or plan. */
  async find(sql: Sql, runOrPlanIds: string[]): Promise<Map<string, Launch>> {
    return new Map((await this.repository.find(sql, runOrPlanIds)).map((launch) => [launch.id, launch]));
  }

  /** Ids that are not of an open launch are passed over. */
  async end(
    tx: Transaction,
    runOrPlanIds: string[],
    endingOf: (launch: Launch) => Promise<LaunchEnding>,
  ): Promise<void> {
    if (runOrPlanIds.length === 0) return;
    for (const launch of await this.repository.finish(tx, runOrPlanIds))
      await this.listeners.get(launch.source)?.(tx, launch, await endingOf(launch));
  }
}

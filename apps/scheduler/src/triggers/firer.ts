import { actionOf, type FeedEvent, type TriggerFiring } from '@muster/contracts';
import { Database, Loops, Outbox, type Transaction } from '@muster/platform';
import { Injectable, type OnApplicationBootstrap, type OnModuleInit } from '@nestjs/common';
import type { LaunchOrder } from '../launches/launch';
import { Launcher } from '../launches/launcher';
import { ProjectCopies } from '../launches/project-copies';
import { type Chain, Chains, keysOf } from './chains';
import { ChainsRepository } from './chains.repository';
import { cutOffOf } from './cut-off';
import { FeedFollower } from './feed-follower';
import { type NewFiring, TriggerFiringsRepository } from './firings.repository';
import { isHeard } from './hearing';
import { payloadText } from './payload';
import { type Listening, type TriggerRow, TriggersRepository } from './triggers.repository';

const PRUNE_INTERVAL_MS = 3_600_000;
/** One transaction holds all that it starts in memory, and a plan has a copy of the payload in each prompt. */
const PER_TRANSACTION = { firings: 100, bytes: 4_000_000 };

/** An event of the feed, or a delivery. */
export interface Occasion {
  /** A trigger fires once for each. */
  key: string;
  event: string;
  payload: unknown;
  chain: Chain;
}

interface Fired {
  firing: TriggerFiring;
  isNew: boolean;
  /** The size of what it has started. */
  bytes: number;
}

function orderOf({ id, name, projectId, definition }: TriggerRow, occasion: Occasion): LaunchOrder {
  const { text, isShortened } = payloadText(occasion.payload);
  return {
    key: `trigger ${id} ${occasion.key}`,
    projectId,
    source: 'trigger',
    sourceId: id,
    title: `Trigger ${name}`,
    action: actionOf(definition),
    env: {
      MUSTER_TRIGGER: name,
      MUSTER_EVENT_TYPE: occasion.event,
      MUSTER_EVENT: text,
      ...(isShortened && { MUSTER_EVENT_SHORTENED: '1' }),
    },
    data: { label: `The event that woke you: ${occasion.event}${isShortened ? ' (shortened)' : ''}`, text },
  };
}

/** Fires triggers, and keeps their log. */
@Injectable()
export class Firer implements OnModuleInit, OnApplicationBootstrap {
  constructor(
    private readonly database: Database,
    private readonly triggers: TriggersRepository,
    private readonly firings: TriggerFiringsRepository,
    private readonly chains: ChainsRepository,
    private readonly follower: FeedFollower,
    private readonly launcher: Launcher,
    private readonly projects: ProjectCopies,
    private readonly outbox: Outbox,
    private readonly loops: Loops,
  ) {}

  onModuleInit(): void {
    this.follower.paceBy((tx, events) => this.hear(tx, events));
    this.launcher.onEnded('trigger', (tx, { id }, ending) => this.firings.finish(tx, id, ending));
  }

  onApplicationBootstrap(): void {
    this.loops.every(PRUNE_INTERVAL_MS, 'prune firings of triggers', async () => {
      await this.database.prune('trigger_firings', "created_at < now() - interval '30 days'");
      await this.database.prune('trigger_chains', "saved_at < now() - interval '30 days'");
    });
  }

  /** Undefined if the trigger has just been removed or paused. */
  async fire(
    tx: Transaction,
    triggerId: string,
    occasion: Occasion,
    { retriesRefused = false } = {},
  ): Promise<Fired | undefined> {
    const trigger = await this.triggers.lock(tx, triggerId);
    if (!trigger?.enabled) return undefined;
    const { key, event } = occasion;
    if (retriesRefused) await this.firings.removeRefused(tx, triggerId, key);
    const earlier = await this.firings.find(tx, triggerId, key);
    if (earlier) return { firing: earlier, isNew: false, bytes: 0 };
    const { bytes = 0, ...outcome } = await this.start(tx, trigger, occasion);
    return {
      firing: await this.firings.insert(tx, triggerId, { key, event, ...outcome }),
      isNew: true,
      bytes,
    };
  }

  private async hear(tx: Transaction, events: FeedEvent[]): Promise<number> {
    const triggers = await this.triggers.listListening(tx);
    if (triggers.length === 0) return events.length;
    const chains = new Chains(await this.chains.find(tx, events.flatMap(keysOf)));
    const handled = await this.fireWithinBudget(tx, triggers, events, chains);
    await this.chains.save(tx, chains.changes);
    return handled;
  }

  /** Gives how many events are done with. One that is left half done comes again, and fires only the rest. */
  private async fireWithinBudget(
    tx: Transaction,
    triggers: Listening[],
    events: FeedEvent[],
    chains: Chains,
  ): Promise<number> {
    const left = { ...PER_TRANSACTION };
    for (const [index, event] of events.entries()) {
      const occasion = { key: event.id, event: event.type, payload: event.data, chain: chains.follow(event) };
      for (const { id } of triggers.filter((trigger) => isHeard(trigger, event))) {
        if (left.firings <= 0 || left.bytes <= 0) return index;
        const fired = await this.fire(tx, id, occasion);
        if (!fired?.isNew) continue;
        left.firings--;
        left.bytes -= fired.bytes;
      }
    }
    return events.length;
  }

  private async start(
    tx: Transaction,
    trigger: TriggerRow,
    occasion: Occasion,
  ): Promise<Omit<NewFiring, 'key' | 'event'> & { bytes?: number }> {
    const { id, name, projectId } = trigger;
    if ((await this.projects.holdOn(tx, projectId)) === 'project_archived')
      return { status: 'skipped', error: 'The project is archived.' };

    const cutOff = cutOffOf(trigger, occasion.chain);
    if (cutOff) {
      // The report is an event too, so it must be rare or a trigger could feed on it.
      if (await this.triggers.claimCutOffReport(tx, id))
        await this.outbox.add(tx, [
          { type: 'trigger.cut_off', projectId, data: { triggerId: id, name, ...cutOff } },
        ]);
      return { status: 'cut_off', error: cutOff.reason };
    }

    const launch = await this.launcher.start(tx, orderOf(trigger, occasion));
    await this.chains.save(tx, new Map([[launch.id, [...occasion.chain, id]]]));
    await this.triggers.countFiring(tx, id);
    return {
      status: 'running',
      [launch.kind === 'run' ? 'runId' : 'planId']: launch.id,
      bytes: launch.bytes,
    };
  }
}

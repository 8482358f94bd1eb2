import type { MusterClient } from '@muster/client';
import type { Discussion } from '@muster/contracts';
import { setTimeout as sleep } from 'node:timers/promises';
import { OUTAGE_PATIENCE_MS } from '../support/following';
import { errorColors, oneLine, print, say } from '../support/output';
import { addressOf } from './find-discussion';
import { describeContribution } from './wording';

const LOOK_MS = 500;
/** A turn that waits for less than this many looks is just taking its turn at a slot. */
const LOOKS_BEFORE_EXPLAINING = 6;

interface Following {
  /** How many contributions are on the screen already. Undefined to show none. */
  shown?: number;
  signal?: AbortSignal;
}

async function waitsOf(client: MusterClient, { projectId, turns }: Discussion): Promise<string[]> {
  const waits = turns.map(async ({ agentId, runId }) => {
    // The coordinator may not have heard of the run yet.
    const run = await client.getRun({ projectId, runId }, { retryForMs: 0 }).catch(() => undefined);
    return run?.waitingFor ? [`${agentId} waits: ${oneLine(run.waitingFor)}`] : [];
  });
  return (await Promise.all(waits)).flat();
}

/** Shows contributions as they come, and gives the discussion once it is no longer open. Throws if aborted. */
export async function followDiscussion(
  client: MusterClient,
  discussion: Discussion,
  { shown, signal }: Following,
): Promise<Discussion> {
  const options = { signal, retryForMs: OUTAGE_PATIENCE_MS };
  const explained = new Set<string>();
  for (let quietLooks = 0; ;) {
    if (shown !== undefined) {
      for (const contribution of discussion.contributions.slice(shown))
        print(describeContribution(contribution));
      shown = discussion.contributions.length;
    }
    if (discussion.status !== 'open') return discussion;

    await sleep(LOOK_MS, undefined, { signal });
    const { projectId, id, version } = discussion;
    const { items } = await client.searchDiscussions({ projectId, idPrefix: id }, options);
    if (items[0]?.version !== version) {
      discussion = await client.getDiscussion(addressOf(discussion), options);
      quietLooks = 0;
    } else if (++quietLooks % LOOKS_BEFORE_EXPLAINING === 0) {
      for (const wait of await waitsOf(client, discussion)) {
        if (!explained.has(wait)) say(errorColors.dim(`· ${wait}`));
        explained.add(wait);
      }
    }
  }
}

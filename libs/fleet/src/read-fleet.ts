import type { MusterClient } from '@muster/client';
import { type Fleet, type FleetQuery, messageOf } from '@muster/contracts';
import { type CoderFleet, withCoder } from './coder/coder-fleet';
import { appendAgents, pageOfFleet } from './models/fleet';

/** The fleet of a stack, of a Coder that this process reaches itself, or of both. Of two, one may be down. */
export async function readFleet(
  stack: Promise<MusterClient | undefined>,
  coder: CoderFleet | undefined,
  query: FleetQuery,
): Promise<Fleet> {
  const empty = pageOfFleet([], 0, query);
  if (!coder) return (await stack)?.getFleet(query) ?? empty;
  const ofMuster = await stack
    .then((client) => client?.getFleet({ ...query, source: 'muster' }))
    .catch((error: unknown) => ({
      ...empty,
      warnings: [`Muster's agents are left out. ${messageOf(error)}`],
    }));
  // With no stack, Coder is the whole fleet, and an empty answer would mislead.
  if (!ofMuster) return appendAgents(empty, await coder.list(query), query);
  return withCoder(Promise.resolve(ofMuster), coder, query);
}

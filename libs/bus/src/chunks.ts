import { SUBJECTS } from '@muster/contracts';
import { randomUUID } from 'node:crypto';
import type { Bus } from './connection';

const OFFER_MS = 30_000;
const CHUNK_TIMEOUT_MS = 10_000;

/** Stands in for a payload larger than a message. The receiver pulls the parts, so queue groups still work. */
interface ChunkOffer {
  $chunks: { transferId: string; count: number };
}

function offerChunks(bus: Bus, payload: Buffer): ChunkOffer {
  const size = bus.maxPayloadBytes;
  const count = Math.ceil(payload.length / size);
  const transferId = randomUUID();
  const subscription = bus.nats.subscribe(SUBJECTS.chunks(transferId), {
    max: count,
    callback: (error, message) => {
      if (error) return;
      const index = Number(message.string());
      message.respond(payload.subarray(index * size, (index + 1) * size));
      if (index === count - 1) clearTimeout(expiry);
    },
  });
  const expiry = setTimeout(() => subscription.unsubscribe(), OFFER_MS).unref();
  return { $chunks: { transferId, count } };
}

/** Turns a value of any size into the payload of one message. */
export function pack(bus: Bus, value: unknown): Buffer {
  const payload = Buffer.from(JSON.stringify(value));
  return payload.length <= bus.maxPayloadBytes
    ? payload
    : Buffer.from(JSON.stringify(offerChunks(bus, payload)));
}

/** The reverse of `pack`. */
export async function unpack(bus: Bus, payload: Uint8Array): Promise<unknown> {
  const value: unknown = JSON.parse(new TextDecoder().decode(payload));
  if (typeof value !== 'object' || value === null || !('$chunks' in value)) return value;
  const { transferId, count } = (value as ChunkOffer).$chunks;
  const parts: Uint8Array[] = [];
  for (let index = 0; index < count; index++) {
    const part = await bus.nats.request(SUBJECTS.chunks(transferId), String(index), {
      timeout: CHUNK_TIMEOUT_MS,
    });
    parts.push(part.data);
  }
  return JSON.parse(Buffer.concat(parts).toString());
}

import { type SignatureScheme, storableText } from '@muster/contracts';
import { createHash } from 'node:crypto';
import type { Occasion } from './firer';
import type { Headers } from './signatures';

/** The headers that stay the same when the sender tries again, the best first. */
const ID_HEADERS: Record<SignatureScheme, string[]> = {
  standard: ['webhook-id'],
  github: ['x-github-delivery'],
  // X-Gitlab-Event-UUID will not do alone: the events that one webhook brings about all share it.
  gitlab: ['webhook-id', 'idempotency-key'],
};

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** JSON, or a form. GitHub's form has the JSON in its one field, and curl calls any body a form. */
function payloadOf(headers: Headers, body: Buffer): unknown {
  const text = new TextDecoder().decode(body);
  const payload = parse(text);
  if (payload !== text || !/^application\/x-www-form-urlencoded/i.test(headers['content-type'] ?? ''))
    return payload;
  const form = new URLSearchParams(text);
  const json = form.get('payload');
  return json === null ? Object.fromEntries(form) : parse(json);
}

function eventOf(scheme: SignatureScheme, headers: Headers, payload: unknown): string {
  const { type, object_kind: kind } = (payload ?? {}) as Record<string, unknown>;
  const name = { standard: type, github: headers['x-github-event'], gitlab: kind }[scheme];
  // The name is shown outside the marked data, so it must be no more than a name.
  return typeof name === 'string' && /^[\w.:/-]{1,100}$/.test(name) ? name : 'webhook';
}

/** What a verified delivery says. One with no usable id is known by its content. */
export function readDelivery(scheme: SignatureScheme, headers: Headers, body: Buffer): Occasion {
  const payload = payloadOf(headers, body);
  const id = ID_HEADERS[scheme].map((name) => headers[name]).find(Boolean);
  const content = createHash('sha256')
    .update(id ?? headers['x-gitlab-event-uuid'] ?? '')
    .update(id ? '' : body);
  const key = id && id.length <= 200 ? storableText(id) : content.digest('hex');
  return { key, event: eventOf(scheme, headers, payload), payload, chain: [] };
}

import { MusterError } from '@muster/contracts';
import { setTimeout as sleep } from 'node:timers/promises';

const MOST_SUBSCRIPTIONS = 20;
const LOOK_AGAIN_MS = 2000;

const contentOf = (value: object): string =>
  JSON.stringify(value, (key, field: unknown) => (key === 'computed_at' ? undefined : field));

/** Tells a client when a resource reads differently. It looks for itself, since Coder has no feed. */
export class Subscriptions {
  private readonly watches = new Map<string, AbortController>();

  constructor(
    private readonly read: (uri: string, signal: AbortSignal, isFirst: boolean) => Promise<object>,
    private readonly onChange: (uri: string) => Promise<void>,
  ) {}

  /** Throws if the resource cannot be read. */
  async add(uri: string): Promise<void> {
    if (this.watches.has(uri)) return;
    if (this.watches.size >= MOST_SUBSCRIPTIONS)
      throw new MusterError(
        'invalid_state',
        `A client may have ${MOST_SUBSCRIPTIONS} subscriptions. End one first.`,
      );
    const watch = new AbortController();
    this.watches.set(uri, watch);
    try {
      const content = contentOf(await this.read(uri, watch.signal, true));
      this.watch(uri, content, watch.signal).catch(() => undefined);
    } catch (error) {
      this.remove(uri);
      throw error;
    }
  }

  remove(uri: string): void {
    this.watches.get(uri)?.abort();
    this.watches.delete(uri);
  }

  clear(): void {
    for (const uri of this.watches.keys()) this.remove(uri);
  }

  private async watch(uri: string, known: string, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      await sleep(LOOK_AGAIN_MS, undefined, { signal });
      // That it can no longer be read is a change too.
      const content = await this.read(uri, signal, false).then(contentOf, () => '');
      if (content !== known && !signal.aborted) await this.onChange(uri);
      known = content;
    }
  }
}

export type FaultKind = 'kill' | 'stop' | 'freeze' | 'wipe' | 'partition' | 'fill' | 'sleep';

export interface Fault {
  kind: FaultKind;
  /** A process. For `fill` a disk, and for `sleep` the whole stack. */
  target: string;
  /** From the start of its round. */
  afterMs: number;
  forMs: number;
}

/** Faults that overlap, each on another target. The stack must recover before the next round. */
export type Round = Fault[];

export function nameOf({ kind, target }: Pick<Fault, 'kind' | 'target'>): string {
  return `${kind} ${target}`;
}

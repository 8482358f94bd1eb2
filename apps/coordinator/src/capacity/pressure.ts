/** The fleet counts as full from the first share of its slots, and as having room again below the second. */
const FULL_FROM = 0.9;
const ROOMY_BELOW = 0.7;

export interface Load {
  slots: number;
  slotsInUse: number;
  hasWaitingRuns: boolean;
}

export interface Pressure {
  isShort: boolean;
  /** Since when the load has spoken for the opposite, in milliseconds. */
  turningSince: number | null;
}

/** The state turns only once the load has spoken against it for `holdMs`, so a load at the edge is told once. */
export function nextPressure(before: Pressure, load: Load, now: number, holdMs: number): Pressure {
  const { isShort } = before;
  const isPressed =
    load.hasWaitingRuns && load.slotsInUse >= load.slots * (isShort ? ROOMY_BELOW : FULL_FROM);
  if (isPressed === isShort) return { isShort, turningSince: null };
  const turningSince = before.turningSince ?? now;
  return now - turningSince >= holdMs
    ? { isShort: isPressed, turningSince: null }
    : { isShort, turningSince };
}

/** The signals with which a user stops a command that follows work. */
export const STOP_SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** How long such a command waits for cancelled work to end. */
export const CANCEL_PATIENCE_MS = 15_000;

/** How long it waits for a stack that does not answer. */
export const OUTAGE_PATIENCE_MS = 120_000;

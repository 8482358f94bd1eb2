/** The hidden command that runs a supervisor. Its one argument is the stack's options, as JSON. */
export const SUPERVISE_COMMAND = 'supervise';

/** What a supervisor tells its caller, once. `busy`: another process is in charge of the home. */
export type StartReport = { outcome: 'ready' | 'busy' | 'stopped' } | { outcome: 'failed'; reason: string };

/** A supervisor stops its stack when its caller ends, unless the caller has sent this. */
export const KEEP_UP = 'keep-up';

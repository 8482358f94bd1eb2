export const DISCUSSION_TOOLS = [] as const;

/** How a discussion is decided. */
export const CONSENSUS_METHODS = ['unanimous', 'majority', 'boss'] as const;

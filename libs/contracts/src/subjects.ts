export const SERVICES = ['gateway', 'coordinator', 'dispatcher', 'scheduler', 'history'] as const;
export type ServiceName = (typeof SERVICES)[number];

export const EVENT_STREAM = 'MUSTER_EVENTS';

/** Every NATS subject. */
export const SUBJECTS = {
  request: (service: ServiceName, operation: string) => `muster.request.${service}.${operation}`,
  runnerRequest: (operation: string) => `muster.runner.${operation}`,
  orders: (runnerId: string) => `muster.orders.${runnerId}`,
  allEvents: 'muster.event.>',
  /** One token for each service tells whether it consumes the event: NATS 2.9 allows a consumer only one filter. */
  event: (type: string, consumers: readonly ServiceName[]) =>
    `muster.event.${SERVICES.map((name) => (consumers.includes(name) ? name : '-')).join('.')}.${type}`,
  eventsFor: (service: ServiceName) =>
    `muster.event.${SERVICES.map((name) => (name === service ? name : '*')).join('.')}.>`,
  /** Serves the parts of one payload that is larger than a message. */
  chunks: (transferId: string) => `muster.chunks.${transferId}`,
  /** These two carry nothing: they tell live readers that there is more to read. */
  feedGrew: 'muster.grew.feed',
  transcriptGrew: (runId: string) => `muster.grew.transcript.${runId}`,
  /** Tells each gateway that a token was made or revoked. */
  tokensChanged: 'muster.changed.tokens',
} as const;

export const RUNNER_INBOX_PREFIX = 'muster.runner-inbox';

/** All that the runners' NATS user may do. */
export const RUNNER_PERMISSIONS = {
  publish: [SUBJECTS.runnerRequest('>'), SUBJECTS.chunks('*')],
  subscribe: [SUBJECTS.orders('*'), SUBJECTS.chunks('*'), `${RUNNER_INBOX_PREFIX}.>`],
} as const;

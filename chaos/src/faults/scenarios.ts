import { SERVICES } from '@muster/contracts';
import { type Layout, LEASE_SECONDS, natsNodesOf, replicasOf, RUNNERS, servicesOf } from '../rig/layout';
import type { FaultKind } from './fault';

/** A fault that may be drawn, with the shortest and the longest that it lasts. */
export interface Card {
  kind: FaultKind;
  target: string;
  seconds: Span;
}
type Span = [number, number];

export interface Scenario {
  name: string;
  layout: Layout;
  /** Each is drawn once before any is drawn again. */
  deck: Card[];
  /** How many faults a round has. */
  atOnce: Span;
  /** A fault lasts until a request that was sent during it has been answered. */
  awaitsAnswer?: boolean;
}

export const WITNESS_TIMEOUT_SECONDS = 4 * LEASE_SECONDS;

const BRIEF: Span = [0, 2];
const AROUND_A_LEASE: Span = [1, LEASE_SECONDS + 2];
const PAST_A_LEASE: Span = [LEASE_SECONDS + 1, LEASE_SECONDS + 3];
/** By default nats.js gives up after 10 tries 2 s apart, and ioredis fails a command after 20 tries. */
const PAST_DEFAULT_RETRIES: Span = [23, 25];
const PAST_A_TIMEOUT: Span = [WITNESS_TIMEOUT_SECONDS + 2, WITNESS_TIMEOUT_SECONDS + 3];

function cards(kinds: FaultKind[], targets: string[], seconds: Span): Card[] {
  return kinds.flatMap((kind) => targets.map((target) => ({ kind, target, seconds })));
}

function processFaults(layout: Layout): Card[] {
  const doubled = layout.doubled ? replicasOf(layout.doubled, layout) : [];
  const targets = [...servicesOf(layout), ...doubled, ...RUNNERS, 'postgres', 'redis'];
  return [
    ...cards(['kill'], targets, BRIEF),
    ...cards(['freeze'], targets, AROUND_A_LEASE),
    ...cards(['kill', 'freeze', 'partition'], RUNNERS, PAST_A_LEASE),
    ...cards(['stop'], ['postgres', ...doubled], BRIEF),
    ...cards(['wipe'], ['redis'], BRIEF),
  ];
}

function withTwo(doubled: Layout['doubled']): Scenario {
  const common = [
    ...processFaults({ doubled }),
    ...cards(['kill', 'wipe'], ['nats'], BRIEF),
    ...cards(['freeze'], ['nats'], AROUND_A_LEASE),
  ];
  const rare = [
    ...cards(['stop'], ['nats', 'redis'], PAST_DEFAULT_RETRIES),
    ...cards(['fill'], ['servers', 'runner-1'], AROUND_A_LEASE),
    ...cards(['sleep'], ['stack'], PAST_A_TIMEOUT),
  ];
  return {
    name: `double-${doubled}`,
    layout: { doubled },
    deck: [...common, ...common, ...rare],
    atOnce: [2, 6],
  };
}

const CLUSTER: Layout = { hasNatsCluster: true };

export const FULL_SCENARIOS: Scenario[] = [
  ...SERVICES.map(withTwo),
  {
    name: 'nats-cluster',
    layout: CLUSTER,
    deck: [
      ...processFaults(CLUSTER),
      ...cards(['kill', 'freeze', 'wipe'], natsNodesOf(CLUSTER), PAST_A_LEASE),
    ],
    atOnce: [2, 5],
  },
];

export const SCENARIOS: Scenario[] = [
  ...FULL_SCENARIOS,
  {
    name: 'outages',
    layout: {},
    deck: [
      ...cards(['kill', 'freeze'], [...SERVICES, 'postgres', 'nats', 'redis'], [3, 3]),
      ...cards(['wipe'], ['nats', 'redis'], [3, 3]),
      ...cards(['stop'], ['nats', 'redis'], PAST_DEFAULT_RETRIES),
      ...cards(['partition'], ['runner-1'], PAST_A_LEASE),
      ...cards(['fill'], ['servers', 'runner-1'], PAST_A_LEASE),
      ...cards(['sleep'], ['stack'], PAST_A_TIMEOUT),
    ],
    atOnce: [1, 1],
    awaitsAnswer: true,
  },
  { name: 'sleep', layout: {}, deck: cards(['sleep'], ['stack'], PAST_A_TIMEOUT), atOnce: [1, 1] },
  {
    name: 'full-disk',
    layout: {},
    deck: cards(['fill'], ['servers', ...RUNNERS], PAST_A_LEASE),
    atOnce: [1, 2],
  },
  {
    name: 'lost-runners',
    layout: {},
    deck: cards(['kill', 'freeze', 'partition'], RUNNERS, PAST_A_LEASE),
    atOnce: [1, 1],
  },
  {
    name: 'quick',
    layout: {},
    deck: [
      ...cards(['kill'], [...SERVICES, 'postgres', 'runner-1'], [0, 1]),
      ...cards(['wipe'], ['nats', 'redis'], [0, 1]),
    ],
    atOnce: [5, 5],
  },
];

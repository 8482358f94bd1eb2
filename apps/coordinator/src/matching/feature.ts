import type { Feature } from '@muster/platform';
import { Matcher } from './matcher';
import { MatchingRepository } from './matching.repository';
import { RunnerOrders } from './runner-orders';

export const matchingFeature: Feature = { providers: [Matcher, MatchingRepository, RunnerOrders] };

import { z } from 'zod';
import { slugSchema } from '../models/common';
import { holdSchema } from '../models/hold';
import { event } from './declare';

const agentChange = z.object({ projectId: slugSchema, agentId: slugSchema });

export const holdEvents = {
  /** New, or with another cause. */
  'hold.opened': event(holdSchema, 'history'),
  'hold.extended': event(holdSchema, 'history'),
  'hold.ended': event(holdSchema, 'history'),
  'agent.stopped': event(agentChange, 'history'),
  'agent.started': event(agentChange, 'history'),
};

import { z } from 'zod';
import { slugSchema } from '../models/common';
import { event } from './declare';

const agentChange = z.object({ projectId: slugSchema, agentId: slugSchema });

export const holdEvents = {
  'agent.stopped': event(agentChange, 'history'),
  'agent.started': event(agentChange, 'history'),
};

import { z } from 'zod';
import { pageOf, pageQuery, uuidSchema } from '../models/common';
import { holdSchema } from '../models/hold';
import { declareOperations } from './operation';

export const holdOperations = declareOperations({
  listHolds: {
    summary: 'List the logins on which work is held, newest first.',
    service: 'coordinator',
    method: 'GET',
    path: '/api/holds',
    role: 'viewer',
    input: z.strictObject(pageQuery),
    output: pageOf(holdSchema),
  },
  releaseHold: {
    summary: 'End a hold, so that the runs that wait for its login try it again. Gives the hold as it was.',
    service: 'coordinator',
    method: 'POST',
    path: '/api/holds/:holdId/release',
    role: 'operator',
    input: z.strictObject({ holdId: uuidSchema }),
    output: holdSchema,
  },
});

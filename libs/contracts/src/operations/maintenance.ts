import { z } from 'zod';
import { pageOf, timestampSchema, uuidSchema } from '../models/common';
import { SERVICES } from '../subjects';
import { declareOperations } from './operation';

export const parkedMessageSchema = z.object({
  id: uuidSchema,
  service: z.enum(SERVICES),
  type: z.string(),
  error: z.string(),
  parkedAt: timestampSchema,
});
export type ParkedMessage = z.infer<typeof parkedMessageSchema>;

/** The answer of `/readyz`. Each check is `ok`, or says what is wrong. */
export const readinessSchema = z.object({ ready: z.boolean(), checks: z.record(z.string(), z.string()) });
export type Readiness = z.infer<typeof readinessSchema>;

export const maintenanceOperations = declareOperations({
  listParkedMessages: {
    summary: 'List events that a service kept failing to apply: the oldest 100 of each service.',
    service: 'gateway',
    method: 'GET',
    path: '/api/parked-messages',
    role: 'admin',
    input: z.strictObject({}),
    output: pageOf(parkedMessageSchema),
  },
  retryParkedMessage: {
    summary: 'Apply a parked event again.',
    service: 'gateway',
    method: 'POST',
    path: '/api/parked-messages/:service/:messageId/retry',
    role: 'admin',
    input: z.strictObject({ service: z.enum(SERVICES), messageId: uuidSchema }),
    output: z.object({}),
  },
});

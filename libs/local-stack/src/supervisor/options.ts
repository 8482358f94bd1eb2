import { z } from 'zod';

export const DEFAULT_PORT = 8765;

export const stackOptionsSchema = z.object({
  /** 0 picks a free one. Left out: the one this home used last, else the default, else a free one. */
  port: z.int().optional(),
  /** An IP address on which the gateway listens, besides 127.0.0.1. */
  host: z.string().optional(),
  tls: z.object({ certFile: z.string(), keyFile: z.string() }).optional(),
  /** The local runner's slots and project directory. Left out: no runner. */
  runner: z.object({ slots: z.int(), directory: z.string() }).optional(),
  /** One process for each service. */
  split: z.boolean(),
});
export type StackOptions = z.infer<typeof stackOptionsSchema>;

import { z } from 'zod';

/** Brings work to a git host. */
export const publishWorkSchema = z.object({ kind: z.literal('publish'), title: z.string() });

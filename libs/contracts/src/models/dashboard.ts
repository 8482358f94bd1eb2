import { z } from 'zod';

/** Under a path of its own, because the runner protocol has `/runs`, `/runners` and `/agents`. */
export const DASHBOARD_PATH = '/ui/';
export const SESSION_PATH = '/api/session';
export const SIGN_IN_LINK_SECONDS = 5 * 60;

/** The code of a sign-in link, or a token. */
export const signInProofSchema = z.union([
  z.strictObject({ code: z.string().max(200) }),
  z.strictObject({ token: z.string().max(1000) }),
]);
export type SignInProof = z.infer<typeof signInProofSchema>;

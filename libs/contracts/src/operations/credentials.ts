import { z } from 'zod';
import { pageOf, pageQuery, uuidSchema } from '../models/common';
import { credentialSchema, lentCredentialSchema, newCredentialSchema } from '../models/credential';
import { leaseSchema } from '../models/runner';
import { declareOperations } from './operation';

const credentialId = uuidSchema;

export const credentialOperations = declareOperations({
  createCredential: {
    summary: 'Store a token or an SSH key for a git host. No route gives the secret back.',
    service: 'coordinator',
    method: 'POST',
    path: '/api/credentials',
    role: 'admin',
    creates: true,
    input: newCredentialSchema,
    output: credentialSchema,
  },
  listCredentials: {
    summary: 'List credentials, oldest first, without their secrets.',
    service: 'coordinator',
    method: 'GET',
    path: '/api/credentials',
    role: 'viewer',
    input: z.strictObject(pageQuery),
    output: pageOf(credentialSchema),
  },
  removeCredential: {
    summary: 'Remove a credential. A run that has borrowed it keeps it until it ends.',
    service: 'coordinator',
    method: 'DELETE',
    path: '/api/credentials/:credentialId',
    role: 'admin',
    input: z.strictObject({ credentialId }),
    output: z.object({}),
  },
  rotateCredentials: {
    summary: "Encrypt every credential anew under the first of the coordinator's keys.",
    service: 'coordinator',
    method: 'POST',
    path: '/api/credentials/rotate',
    role: 'admin',
    timeoutMs: 60_000,
    input: z.strictObject({}),
    output: z.object({
      keyId: z.string().describe('Names the key, and reveals nothing of it.'),
      reencrypted: z.number(),
      unreadable: z.array(credentialSchema).describe('Those that none of the keys opens.'),
    }),
  },
});

export const internalCredentialOperations = declareOperations({});

/** Part of the runner protocol. */
export const credentialRunnerDeclarations = {
  borrowCredential: {
    summary:
      "Get the credential for a run's repository, or for the one that it publishes to, if any is stored.",
    service: 'coordinator' as const,
    input: leaseSchema.extend({ repository: z.enum(['workspace', 'target']) }),
    output: z.object({ credential: lentCredentialSchema.nullable() }),
  },
};

import { type Caller, isLocalRepository, MusterError, type Project } from '@muster/contracts';

/** Every field of the API that names a repository or a stored credential. It has not been validated yet. */
interface Names {
  plan?: { repo?: unknown } | null;
  /** A manifest's, each of which may have a plan. */
  schedules?: Record<string, Names | null> | null;
  triggers?: Record<string, Names | null> | null;
  repo?: unknown;
  remote?: unknown;
  credentialId?: unknown;
  gitConfig?: { url?: unknown; credentialId?: unknown } | null;
}

/**
 * Stored credentials belong to the whole stack, and are found by host. So a token that is limited to projects may
 * name only the remote repository and the credential that its project was given.
 */
export function requireOwnRepository(caller: Caller, own: Project['gitConfig'], input: Names): void {
  if (caller.projects === null) return;
  const { repo, remote, credentialId, gitConfig, schedules, triggers } = input;
  const withPlans = [input, ...Object.values(schedules ?? {}), ...Object.values(triggers ?? {})];
  // Without its credential, a project falls back on the newest one for its host, which may allow more.
  if (own?.credentialId && gitConfig !== undefined && gitConfig?.credentialId !== own.credentialId)
    throw new MusterError(
      'forbidden',
      `The token "${caller.name}" is limited to projects, so it cannot change its project's credential. Keep "credentialId": "${own.credentialId}" in gitConfig.`,
    );
  const isForeign =
    [...withPlans.map((named) => named?.plan?.repo), repo, remote, gitConfig?.url].some(
      (url) => typeof url === 'string' && url !== own?.url && !isLocalRepository(url),
    ) ||
    (gitConfig?.credentialId !== undefined && gitConfig.credentialId !== own?.credentialId) ||
    // With this one, a route makes a new repository.
    credentialId !== undefined;
  if (!isForeign) return;
  throw new MusterError(
    'forbidden',
    `The token "${caller.name}" is limited to projects, so it can use only its project's own repository (${own?.url ?? 'it has none'}). A token for all projects can set that.`,
  );
}

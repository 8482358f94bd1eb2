import { type Caller, MusterError, reaches, type Role, roleIncludes } from '@muster/contracts';
import type { IncomingHttpHeaders } from 'node:http';
import { withCookie } from '../dashboard/session-cookie';

/** What a route asks of its callers. */
export interface AccessRule {
  /** Its name in the audit log. */
  action: string;
  /** The least role that may call it, or several of which one is enough. */
  role: Role | readonly Role[] | 'any';
  /**
   * The route itself keeps a caller within its projects. Without this or a `:projectId` in its path,
   * a token that is limited to projects is refused.
   */
  isNarrowed?: boolean;
  /** Whether it is a runner's steady traffic, such as a heartbeat, of which only refusals are audited. */
  isRoutine?: (caller: Caller) => boolean;
}

/** The token of `Bearer TOKEN`, or the password of `Basic`, which a client sends for a URL with a login in it. */
export function tokenIn(headers: IncomingHttpHeaders): string | undefined {
  const [, scheme, value = ''] = /^(Bearer|Basic) +(\S+)$/i.exec(headers.authorization ?? '') ?? [];
  if (scheme?.toLowerCase() !== 'basic') return withCookie(value, headers) || undefined;
  const login = Buffer.from(value, 'base64').toString();
  return login.slice(login.indexOf(':') + 1) || login.slice(0, -1) || undefined;
}

function limitedTo({ name, projects }: Caller): string {
  return `The token "${name}" reaches only ${projects?.length === 1 ? 'the project' : 'the projects'} ${projects?.join(', ')}.`;
}

/** Throws `forbidden` unless the caller reaches this project, whether or not it exists. */
export function requireProject(caller: Caller, projectId: unknown): void {
  if (reaches(caller, projectId)) return;
  throw new MusterError('forbidden', `${limitedTo(caller)} Name one of its projects, or use another token.`);
}

/** Throws `forbidden` unless the rule lets the caller in. `projectId` is that of the route's path. */
export function authorize(caller: Caller, { role, isNarrowed }: AccessRule, projectId?: string): void {
  const roles = role === 'any' ? [caller.role] : [role].flat();
  if (!roles.some((needed) => roleIncludes(caller.role, needed))) {
    throw new MusterError(
      'forbidden',
      `This needs a token with the role ${roles.join(' or ')}, and "${caller.name}" has the role ${caller.role}.`,
    );
  }
  if (projectId !== undefined) return requireProject(caller, projectId);
  if (caller.projects !== null && !isNarrowed)
    throw new MusterError('forbidden', `${limitedTo(caller)} This concerns the whole stack.`);
}

import type { Role } from '@muster/contracts';

const INCLUDED: Record<Role, readonly Role[]> = {
  admin: ['admin', 'operator', 'viewer', 'runner'],
  operator: ['operator', 'viewer'],
  viewer: ['viewer'],
  runner: ['runner'],
};

export function roleIncludes(held: Role, needed: Role): boolean {
  return INCLUDED[held].includes(needed);
}

export const USER = {
  id: '7d0c6f0e-55f1-4a0b-9c59-0e1d2a3b4c01',
  username: 'alice',
  organization_ids: ['7d0c6f0e-55f1-4a0b-9c59-0e1d2a3b4c02'],
};

export const TEMPLATE = {
  id: '7d0c6f0e-55f1-4a0b-9c59-0e1d2a3b4c03',
  name: 'claude',
  display_name: 'Claude Code',
  description: 'A workspace with a coding agent',
  icon: '/icon/claude.svg',
  active_version_id: '7d0c6f0e-55f1-4a0b-9c59-0e1d2a3b4c04',
};

export const PRESET = { ID: '7d0c6f0e-55f1-4a0b-9c59-0e1d2a3b4c05', Name: 'Large', Parameters: [] };

export interface Call {
  method: string;
  path: string;
  query: URLSearchParams;
  body: Record<string, unknown>;
}

export interface Reply {
  status: number;
  body?: unknown;
}

/** Gives the agent's answer to an input. Undefined leaves it working, and an error makes it fail. */
export type CoderScript = (input: string) => string | undefined | Error;

export function refuse(status: number, message: string, detail?: string): Reply {
  return { status, body: { message, detail } };
}

export const NOT_FOUND = refuse(404, 'No such resource, or no access to it.');

let latest = 0;

/** As Coder gives times: with microseconds, in the server's zone. No two are the same. */
export function now(): string {
  latest = Math.max(latest + 1, Date.now());
  return new Date(latest + 3_600_000).toISOString().replace('Z', '123+01:00');
}

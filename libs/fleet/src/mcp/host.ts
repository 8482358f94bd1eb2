import type { MusterClient } from '@muster/client';
import type { Role } from '@muster/contracts';
import type { CoderFleet } from '../coder/coder-fleet';

/** Where the server runs: in the gateway, or in `muster mcp`. */
export interface FleetHost {
  /** Muster's API with the caller's token, which is what limits and audits every tool. */
  stack(): Promise<MusterClient>;
  /** A Coder that this process reaches itself, so that a stack is optional. `findStack` gives the stack if there is one. */
  own?: { coder: CoderFleet; findStack(): Promise<MusterClient | undefined> };
  /** The caller's, if it is known. Tools beyond it are not listed. */
  role?: Role;
  /** The machine and folder in which work without a repository is done. */
  origin?: { hostname: string; directory: string };
  /** Called after each tool that has changed something. */
  onChange?(): Promise<void>;
  /** Given if the connection lasts, so that the server can say when a resource has changed. It starts no stack. */
  watchedStack?(): Promise<MusterClient>;
}

import type { Secrets } from '../secrets';
import type { Programs, ServerName } from './programs';

export type ServerPorts = Record<ServerName, number>;

export interface ServerSettings {
  /** Each server keeps its data in the subfolder that has its name. */
  home: string;
  programs: Programs;
  ports: ServerPorts;
  secrets: Secrets;
}

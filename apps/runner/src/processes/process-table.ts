import { execa } from 'execa';
import { readdirSync, readFileSync } from 'node:fs';

/** Inherited by all that a task starts, so that a process is still found once it has left its group and parent. */
export const MARK_VARIABLE = 'MUSTER_PROCESS_MARK';

/** Where the system's own tools are, whatever the runner's PATH. */
export const SYSTEM_PATH = '/usr/bin:/bin:/run/current-system/sw/bin';

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  mark: string | undefined;
}

const MARK = new RegExp(`(?:^|[\\0 ])${MARK_VARIABLE}=([\\w.-]+)`);

function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, 'latin1');
  } catch {
    return ''; // It has just ended, or belongs to another user.
  }
}

/** Slim Linux images have no `ps`. */
function readProcFolder(): ProcessRow[] {
  return readdirSync('/proc').flatMap((name) => {
    const stat = /^\d+$/.test(name) ? readOrEmpty(`/proc/${name}/stat`) : '';
    // The fields follow the program's name, which is in brackets and may hold anything.
    const [state, parent, group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (!state || state === 'Z') return [];
    const mark = MARK.exec(readOrEmpty(`/proc/${name}/environ`))?.[1];
    return [{ pid: Number(name), parent: Number(parent), group: Number(group), mark }];
  });
}

/** Reads lines of pid, parent, group, state, and the command followed by its environment. */
export function parsePsOutput(output: string): ProcessRow[] {
  return output.split('\n').flatMap((line) => {
    const [, pid, parent, group, state] = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S)/.exec(line) ?? [];
    if (!state || state === 'Z') return [];
    return [{ pid: Number(pid), parent: Number(parent), group: Number(group), mark: MARK.exec(line)?.[1] }];
  });
}

/** The living processes of this machine. */
export async function listProcesses(): Promise<ProcessRow[]> {
  if (process.platform === 'linux') return readProcFolder();
  const { stdout } = await execa('ps', ['-AEww', '-o', 'pid=,ppid=,pgid=,state=,command='], {
    env: { PATH: SYSTEM_PATH },
    timeout: 5000,
    reject: false,
  });
  return parsePsOutput(stdout ?? '');
}

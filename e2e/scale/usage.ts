import { readFileSync } from 'node:fs';

const MS_PER_TICK = 10;

export interface Usage {
  cpuMs: number;
  peakMb: number;
}

/** Nothing, for a process that has just ended. */
function read(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** With its children, living or not, the time is their sum and the memory that of the largest. */
export function usageOf(pid: number, withChildren = false): Usage {
  const afterName = read(pid, 'stat').split(') ').at(-1)?.split(' ') ?? [];
  const ticks = afterName.slice(11, withChildren ? 15 : 13).reduce((sum, field) => sum + Number(field), 0);
  const peakKb = Number(/VmHWM:\s+(\d+)/.exec(read(pid, 'status'))?.[1] ?? 0);
  const childIds = withChildren ? (read(pid, `task/${pid}/children`).match(/\d+/g) ?? []) : [];
  const children = childIds.map((child) => usageOf(Number(child), true));
  return {
    cpuMs: children.reduce((sum, { cpuMs }) => sum + cpuMs, ticks * MS_PER_TICK),
    peakMb: Math.max(Math.round(peakKb / 1024), ...children.map(({ peakMb }) => peakMb)),
  };
}

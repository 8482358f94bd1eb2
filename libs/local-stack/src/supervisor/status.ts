import { isAlive } from '../processes/identity';
import type { StackOptions } from './options';
import { readRecord, type StackRecord } from './record';

export interface StackStatus {
  url: string | null;
  /** `orphaned`: processes run on, but their supervisor is gone. */
  state: StackRecord['phase'] | 'orphaned' | 'stopped';
  supervisorPid: number | null;
  /** The process with which the stack ends, if any. */
  callerPid: number | null;
  options: StackOptions | null;
  /** Those that are alive. */
  processes: { name: string; pid: number }[];
  /** The names of those that have died. */
  dead: string[];
}

const STOPPED: StackStatus = {
  url: null,
  state: 'stopped',
  supervisorPid: null,
  callerPid: null,
  options: null,
  processes: [],
  dead: [],
};

/** The record, checked against the processes that really run. It changes nothing. */
export function stackStatus(home: string): StackStatus {
  const record = readRecord(home);
  if (!record) return STOPPED;
  const { url, options, supervisor, caller, phase } = record;
  const alive = record.processes.filter(isAlive);
  const found = {
    ...STOPPED,
    url,
    options,
    processes: alive.map(({ name, pid }) => ({ name, pid })),
    dead: record.processes.filter((entry) => !alive.includes(entry)).map(({ name }) => name),
  };
  if (!isAlive(supervisor)) return alive.length > 0 ? { ...found, state: 'orphaned' } : STOPPED;
  return {
    ...found,
    state: caller && !isAlive(caller) ? 'stopping' : phase,
    supervisorPid: supervisor.pid,
    callerPid: caller?.pid ?? null,
  };
}

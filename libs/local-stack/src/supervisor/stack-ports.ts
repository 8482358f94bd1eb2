import { join } from 'node:path';
import { z } from 'zod';
import { readJsonFile, writeJsonFile } from '../files';
import { LOOPBACK, PortPicker, whyPortIsUnusable } from '../ports';
import { pickServerPorts } from '../servers';
import { StackError } from '../stack-error';
import { DEFAULT_PORT, type StackOptions } from './options';

const port = z.int().min(1).max(65_535);
const stackPortsSchema = z.object({ gateway: port, postgres: port, nats: port, redis: port });
export type StackPorts = z.infer<typeof stackPortsSchema>;

const portsFile = (home: string): string => join(home, 'ports.json');

/** Those of the stack that runs, or that ran last. */
export function lastPorts(home: string): StackPorts | undefined {
  return readJsonFile(portsFile(home), stackPortsSchema);
}

async function requireFree(wanted: number, host: string): Promise<void> {
  const why = await whyPortIsUnusable(wanted, host);
  if (!why) return;
  if (why === 'EADDRNOTAVAIL')
    throw new StackError(`${host} is not an address of this machine. Give one that is, or 0.0.0.0 for all.`);
  const problem = why === 'EADDRINUSE' ? 'is already in use' : `cannot be used (${why})`;
  throw new StackError(
    `Port ${wanted} on ${host} ${problem}. Choose another with --port N, or any free one with --port 0.`,
  );
}

/** Prefers the last start's ports, so that runners which joined then find their way back. */
export async function chooseStackPorts(
  home: string,
  { port: wanted, host }: StackOptions,
): Promise<StackPorts> {
  if (wanted) await requireFree(wanted, LOOPBACK);
  const last = lastPorts(home);
  const picker = new PortPicker();
  const gateway = await picker.pick(...(wanted === undefined ? [last?.gateway, DEFAULT_PORT] : [wanted]));
  if (host) await requireFree(wanted || gateway, host);
  return { gateway: wanted || gateway, ...(await pickServerPorts(picker, last)) };
}

export function rememberPorts(home: string, ports: StackPorts): void {
  writeJsonFile(portsFile(home), ports);
}

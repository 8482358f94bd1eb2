import type { StackOptions } from '@muster/local-stack';

export interface StackFlags {
  port?: number;
  host?: string;
  tlsCert?: string;
  tlsKey?: string;
  slots?: number;
  runner: boolean;
  split?: boolean;
}

/** How a running stack differs from what the flags ask for. A number that was not given asks for nothing. */
export function unmetFlags(flags: StackFlags, running: StackOptions, url: string): string[] {
  const port = Number(new URL(url).port || 80);
  const slots = running.runner?.slots;
  return [
    flags.port && flags.port !== port && `port ${port}, not ${flags.port}`,
    flags.host &&
      flags.host !== (running.host ?? '127.0.0.1') &&
      `--host ${running.host ?? '127.0.0.1'}, not ${flags.host}`,
    flags.tlsCert && !running.tls && 'no TLS',
    flags.runner && flags.slots && slots && flags.slots !== slots && `--slots ${slots}, not ${flags.slots}`,
    flags.runner && !running.runner && 'no runner',
    !flags.runner && running.runner && 'a runner',
    flags.split && !running.split && 'all services in one process',
    !flags.split && running.split && 'a process for each service',
  ].filter((difference) => typeof difference === 'string');
}

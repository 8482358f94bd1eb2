import { SERVICES } from '@muster/contracts';
import type { Connection } from '../connection';
import { credentialsKeyFile } from '../home';
import { LOOPBACK } from '../ports';
import type { ProcessSpec } from '../processes/kept-process';
import type { ServerEnv } from '../servers';
import type { StackOptions } from './options';

const FOR_SERVICES = new Set(
  `PATH HOME TZ TMPDIR LANG MUSTER_LOG_LEVEL MUSTER_LEASE_SECONDS MUSTER_ESCALATION_SECONDS NODE_EXTRA_CA_CERTS
  AUTH_ENABLED MUSTER_REQUESTS_PER_MINUTE MUSTER_FAILED_SIGN_INS_PER_MINUTE MUSTER_AUDIT_DAYS MUSTER_TRUSTED_PROXIES
  RUNNER_POLL_TIMEOUT RUNNER_HEARTBEAT_INTERVAL RUNNER_STALE_THRESHOLD RUNNER_REMOVE_THRESHOLD RUN_NO_MATCH_TIMEOUT
  MUSTER_FEED_DAYS MUSTER_TRANSCRIPT_DAYS MUSTER_RECORD_DAYS RUN_TIMEOUT MUSTER_CAPACITY_WARNING_SECONDS MUSTER_MAX_CONNECTIONS`.split(
    /\s+/,
  ),
);
const FOR_GATEWAY = new Set(['CODER_URL', 'CODER_SESSION_TOKEN', 'CODER_TIMEOUT']);
const SERVER_LOGINS =
  /^MUSTER_((POSTGRES|NATS|REDIS|\w+_DATABASE)_URL|ADMIN_TOKEN|CREDENTIALS_KEY(_FILE)?|\w+_PASSWORD)$/;

export interface MusterSettings {
  home: string;
  options: StackOptions;
  port: number;
  connection: Connection;
  servers: ServerEnv;
  userEnv: NodeJS.ProcessEnv;
}

/** This same program, with other arguments. */
export function musterCommand(...args: string[]): { program: string; args: string[] } {
  return { program: process.execPath, args: [process.argv[1] ?? '', ...args] };
}

function only(env: NodeJS.ProcessEnv, keep: (name: string) => boolean): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => keep(name)));
}

/** Whatever else it listens on, this machine's commands and runner reach the gateway on loopback. */
function listeningSettings({ host = LOOPBACK, tls }: StackOptions): NodeJS.ProcessEnv {
  return {
    MUSTER_HOST: host,
    ...(![LOOPBACK, '0.0.0.0', '::'].includes(host) && { MUSTER_SECOND_HOST: LOOPBACK }),
    ...(tls && { MUSTER_TLS_CERT_FILE: tls.certFile, MUSTER_TLS_KEY_FILE: tls.keyFile }),
  };
}

function serviceProcess(
  service: string,
  { home, options, port, connection, servers, userEnv }: MusterSettings,
): ProcessSpec {
  const { MUSTER_REDIS_URL, ...common } = servers;
  const hosts = (name: string): boolean => service === name || service === 'all';
  const env = {
    ...only(userEnv, (name) => FOR_SERVICES.has(name) || name.startsWith('OTEL_')),
    ...common,
    ...(hosts('scheduler') && { MUSTER_REDIS_URL }),
    ...((hosts('coordinator') || hosts('scheduler')) && {
      MUSTER_CREDENTIALS_KEY_FILE: credentialsKeyFile(home),
    }),
    ...(hosts('gateway') && {
      ...listeningSettings(options),
      ...only(userEnv, (name) => FOR_GATEWAY.has(name)),
      MUSTER_PORT: String(port),
      MUSTER_ADMIN_TOKEN: connection.token,
    }),
  };
  return {
    name: service === 'all' ? 'services' : service,
    command: {
      ...musterCommand('serve', service),
      cwd: home,
      env,
      stop: { signal: 'SIGTERM', graceMs: 15_000 },
    },
  };
}

/** The services and the local runner, each with only the secrets that it needs. */
export function musterProcesses(settings: MusterSettings): ProcessSpec[] {
  const { home, options, connection, userEnv } = settings;
  const services = (options.split ? SERVICES : ['all']).map((name) => serviceProcess(name, settings));
  if (!options.runner) return services;

  const runner: ProcessSpec = {
    name: 'runner',
    command: {
      ...musterCommand('runner', '--slots', String(options.runner.slots), '--local'),
      cwd: options.runner.directory,
      env: {
        ...only(userEnv, (name) => !SERVER_LOGINS.test(name)),
        MUSTER_URL: connection.url,
        MUSTER_TOKEN: connection.token,
        MUSTER_HOME: home,
      },
      // SIGTERM would wait for its runs; SIGINT hands them back.
      stop: { signal: 'SIGINT', graceMs: 20_000 },
    },
  };
  return [...services, runner];
}

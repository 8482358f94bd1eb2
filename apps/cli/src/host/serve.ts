import { didYouMean, SERVICES } from '@muster/contracts';
import {
  ConfigError,
  readConfig,
  type RunningService,
  type ServiceDefinition,
  startService,
} from '@muster/platform';
import { flushTraces, startTracing } from '@muster/tracing';
import { CliError, EXIT } from '../support/exit';
import { reportError } from '../support/report-error';
import { loadService } from './services';

const SHUTDOWN_LIMIT_MS = 8000;

function checkConfiguration(definitions: ServiceDefinition[], env: NodeJS.ProcessEnv): void {
  const complaints = definitions.flatMap(({ name, settings }) => {
    try {
      readConfig(name, settings, env);
      return [];
    } catch (error) {
      if (error instanceof ConfigError) return [error.message];
      throw error;
    }
  });
  if (complaints.length > 0) throw new CliError(complaints.join('\n'), EXIT.badInput);
}

function stopOnSignal(running: RunningService[]): void {
  const stop = (): void => {
    // All that was acknowledged is committed, so giving up on a slow shutdown loses nothing.
    setTimeout(() => process.exit(EXIT.failed), SHUTDOWN_LIMIT_MS);
    void Promise.allSettled(running.splice(0).map((service) => service.stop()))
      .then(flushTraces)
      .then(() => process.exit(EXIT.ok));
  };
  process.once('SIGTERM', stop).once('SIGINT', stop);
}

export async function serve(name: string): Promise<void> {
  const names = SERVICES.filter((service) => name === service || name === 'all');
  if (names.length === 0) {
    const advice = didYouMean(name, SERVICES) || ` Choose from ${SERVICES.join(', ')} and all.`;
    throw new CliError(`There is no service "${name}".${advice}`, EXIT.badInput);
  }
  const definitions = await Promise.all(names.map(loadService));
  // Five services cannot share one health port; the gateway's /readyz speaks for them all.
  const env = name === 'all' ? { ...process.env, MUSTER_HEALTH_PORT: undefined } : process.env;
  checkConfiguration(definitions, env);
  await startTracing(env);

  const running: RunningService[] = [];
  stopOnSignal(running);
  try {
    await Promise.all(
      definitions.map(async (definition) => running.push(await startService(definition, env))),
    );
  } catch (error) {
    // The services that did start would keep the process alive.
    const failure = error instanceof ConfigError ? new CliError(error.message, EXIT.badInput) : error;
    process.exit(reportError(failure, { json: false }));
  }
}

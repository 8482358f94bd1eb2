import { install, musterHome, neededInstallation } from '@muster/local-stack';
import { CliError } from '../support/exit';
import { say } from '../support/output';

async function getConsent(what: string, command: string): Promise<void> {
  const { canAsk, confirm } = await import('../support/ask');
  say(`Muster needs ${what}. It would run this, and leave no system service enabled or running:`);
  say(`  ${command}`);
  if (canAsk() && (await confirm('Install now?'))) return;
  throw new CliError('Nothing was installed. Run "muster setup --yes" to go ahead.');
}

/** Installs the servers that are missing. False if none was. */
export async function installMissingServers(yes = false): Promise<boolean> {
  const home = musterHome();
  const installation = await neededInstallation(home);
  if (!installation) return false;
  if (!yes && process.getuid?.() !== 0) await getConsent(installation.what, installation.shown);
  say(`Installing ${installation.what}: ${installation.shown}`);
  await install(installation, home);
  return true;
}

export async function setup({ yes }: { yes?: boolean }): Promise<void> {
  const installed = await installMissingServers(yes);
  say(`PostgreSQL, NATS and Redis are ${installed ? 'now' : 'already'} installed.`);
}

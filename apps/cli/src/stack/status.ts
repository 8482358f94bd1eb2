import { logsFolder, musterHome, stackStatus, type StackStatus } from '@muster/local-stack';
import { EXIT } from '../support/exit';
import { print, printJson, printTable } from '../support/output';

function headline({ state, url }: StackStatus, home: string): string {
  switch (state) {
    case 'stopped':
      return `No stack is running in ${home}. Start one with "muster up".`;
    case 'orphaned':
      return `The supervisor of the stack at ${url} is gone. Run "muster up" to start anew, or "muster down".`;
    default:
      return `Muster is ${state} at ${url}`;
  }
}

/** A login names another stack than the local one, which this command is about. */
async function isFleetPaused(): Promise<boolean> {
  const { findStack, isStackChosen } = await import('../support/connect');
  const client = isStackChosen() ? undefined : await findStack();
  return (await client?.getFleetHold({}, { retryForMs: 0 }))?.paused ?? false;
}

export async function status({ json }: { json?: boolean }): Promise<void> {
  const home = musterHome();
  const found = stackStatus(home);
  process.exitCode = found.state === 'running' ? EXIT.ok : EXIT.failed;
  if (json) return printJson({ ...found, home });

  print(headline(found, home));
  if (found.state === 'stopped') return;
  if (found.state === 'running' && (await isFleetPaused().catch(() => false)))
    print('The fleet is paused. "muster resume --all" lets it go on.');
  print(`Logs are in ${logsFolder(home)}\n`);
  printTable(
    ['PROCESS', 'PID'],
    [
      ...found.processes.map(({ name, pid }) => [name, String(pid)]),
      ...found.dead.map((name) => [name, found.state === 'running' ? 'restarting' : 'gone']),
    ],
  );
}

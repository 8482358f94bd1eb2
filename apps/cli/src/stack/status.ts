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

export function status({ json }: { json?: boolean }): void {
  const home = musterHome();
  const found = stackStatus(home);
  process.exitCode = found.state === 'running' ? EXIT.ok : EXIT.failed;
  if (json) return printJson({ ...found, home });

  print(headline(found, home));
  if (found.state === 'stopped') return;
  print(`Logs are in ${logsFolder(home)}\n`);
  printTable(
    ['PROCESS', 'PID'],
    [
      ...found.processes.map(({ name, pid }) => [name, String(pid)]),
      ...found.dead.map((name) => [name, found.state === 'running' ? 'restarting' : 'gone']),
    ],
  );
}

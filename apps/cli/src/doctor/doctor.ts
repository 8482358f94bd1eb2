import { createClient } from '@muster/client';
import { musterHome, readConnection, stackStatus } from '@muster/local-stack';
import { environmentWarnings, runnerEnvironment } from '../stack/runner-environment';
import { isStackChosen } from '../support/connect';
import { EXIT } from '../support/exit';
import { colors, print, printJson } from '../support/output';
import { checkCodingAgents } from './coding-agents';
import { describeFinding, type Finding } from './findings';
import { checkDisk, checkKeys, checkPort, checkPrograms, checkSecretFiles, checkServers } from './machine';
import { checkStack } from './stack';

async function checkAnsweringStack(runnersEnv: NodeJS.ProcessEnv | undefined): Promise<Finding[]> {
  const connection = await readConnection();
  return connection
    ? checkStack(createClient(connection, { retryForMs: 0 }), runnersEnv)
    : [
        {
          verdict: 'fix',
          subject: 'token',
          detail: 'There is none for this stack. Set MUSTER_TOKEN, or run "muster login URL".',
        },
      ];
}

async function examine(): Promise<Finding[]> {
  const home = musterHome();
  const isLocal = !isStackChosen();
  const { state, options } = stackStatus(home);
  const isUp = state !== 'stopped' && state !== 'orphaned';
  // Tasks get what the local runner has, which need not be what this shell has.
  const runner = isLocal && isUp && options?.runner ? runnerEnvironment() : undefined;
  const env = runner?.env ?? process.env;
  const findings = [
    ...(await checkPrograms()),
    ...(isLocal ? [await checkServers(home)] : []),
    checkDisk(home),
    ...checkSecretFiles(home),
    checkKeys(env),
    ...(await checkCodingAgents(env)),
    ...(runner ? environmentWarnings(runner, true) : []).map((detail): Finding => ({
      verdict: 'note',
      subject: 'environment',
      detail,
    })),
  ];
  if (!isLocal || isUp) return [...findings, ...(await checkAnsweringStack(runner?.env))];
  const stack: Finding =
    state === 'orphaned'
      ? {
          verdict: 'fix',
          subject: 'stack',
          detail: 'Its supervisor is gone. Run "muster down", and then "muster up".',
        }
      : { verdict: 'note', subject: 'stack', detail: 'It is not running. "muster up" starts it.' };
  return [...findings, await checkPort(), stack];
}

export async function doctor({ json }: { json?: boolean }): Promise<void> {
  const findings = await examine();
  const toFix = findings.filter(({ verdict }) => verdict === 'fix').length;
  process.exitCode = toFix === 0 ? EXIT.ok : EXIT.failed;
  if (json) return printJson({ ready: toFix === 0, findings });
  for (const finding of findings) print(describeFinding(finding, colors));
  print(
    `\n${toFix === 0 ? 'Nothing needs' : toFix === 1 ? 'One thing needs' : `${toFix} things need`} fixing.`,
  );
}

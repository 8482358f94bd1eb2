import type { MusterClient } from '@muster/client';
import { describeCredential, type Output } from '@muster/contracts';
import { credentialsKeyFile, musterHome, readTextFile, writePrivateFile } from '@muster/local-stack';
import { randomBytes } from 'node:crypto';
import { isStackChosen, withStack } from '../support/connect';
import { EXIT } from '../support/exit';
import { count, plain, print, printJson, say } from '../support/output';

const readKeys = (file: string): string[] => (readTextFile(file) ?? '').split(/[\s,]+/).filter(Boolean);

function writeKeys(file: string, keys: string[]): void {
  writePrivateFile(file, `${keys.join('\n')}\n`, { flush: true });
}

/** The old keys go last, so every credential can be read wherever this is interrupted. */
async function replaceLocalKey(client: MusterClient): Promise<Output<'rotateCredentials'>> {
  // Someone who may not rotate must be refused before the file changes.
  const before = await client.rotateCredentials({});
  const file = credentialsKeyFile(musterHome());
  const oldKeys = readKeys(file);
  writeKeys(file, [randomBytes(32).toString('hex'), ...oldKeys]);
  const report = await client.rotateCredentials({});
  if (report.keyId !== before.keyId)
    writeKeys(
      file,
      readKeys(file).filter((key) => !oldKeys.includes(key)),
    );
  return report;
}

export async function rotate({ json }: { json?: boolean }): Promise<void> {
  const report = await withStack((client) =>
    isStackChosen() ? client.rotateCredentials({}) : replaceLocalKey(client),
  );
  const { webhookSecrets } = report;
  const isWhole = report.unreadable.length + webhookSecrets.unreadable === 0;
  if (!isWhole) process.exitCode = EXIT.failed;
  if (json) return printJson(report);
  print(
    `Encrypted ${count(report.reencrypted, 'credential')} and ${count(webhookSecrets.reencrypted, 'webhook secret')} anew, under the key ${report.keyId}.`,
  );
  for (const credential of report.unreadable)
    say(
      plain(
        `No key opens the ${describeCredential(credential)}. Restore its key, or remove it and add it again.`,
      ),
    );
  if (webhookSecrets.unreadable > 0)
    say(
      `No key opens ${count(webhookSecrets.unreadable, 'webhook secret')}. Give the scheduler the coordinator's keys.`,
    );
  if (isStackChosen() && isWhole) say('Nothing needs any but the first of the keys now.');
}

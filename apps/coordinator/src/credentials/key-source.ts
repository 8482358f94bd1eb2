import { messageOf, MusterError } from '@muster/contracts';
import { SETTINGS } from '@muster/platform';
import { Inject, Injectable } from '@nestjs/common';
import { readFile } from 'node:fs/promises';
import type { CoordinatorSettings } from '../settings';
import { KEY_RULE, Keyring, parseKeys } from './keyring';

async function readKeyFile(path: string): Promise<string[]> {
  const text = await readFile(path, 'utf8').catch((error: unknown) => {
    const message = `The key for credentials cannot be read (${messageOf(error)}). Restore that file.`;
    throw new MusterError('invalid_state', message);
  });
  const keys = parseKeys(text);
  if (!keys) throw new MusterError('invalid_state', `${path} holds no usable keys. ${KEY_RULE}`);
  return keys;
}

/** The coordinator's keys for credentials. Without one, everything else still works. */
@Injectable()
export class KeySource {
  constructor(@Inject(SETTINGS) private readonly settings: CoordinatorSettings) {}

  async load(): Promise<Keyring> {
    const { MUSTER_CREDENTIALS_KEY: given = '', MUSTER_CREDENTIALS_KEY_FILE: file } = this.settings;
    const keys = [...(parseKeys(given) ?? []), ...(file ? await readKeyFile(file) : [])];
    if (keys.length > 0) return new Keyring(keys);
    throw new MusterError(
      'invalid_state',
      'This stack has no key for credentials. Make one with "openssl rand -hex 32", ' +
        'set it as MUSTER_CREDENTIALS_KEY for the coordinator, and restart that.',
    );
  }
}

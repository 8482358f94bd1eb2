import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { readJsonFile, writeJsonFile, writePrivateFile } from './files';
import { credentialsKeyFile } from './home';
import { StackError } from './stack-error';

// These go into URLs and configuration files without quoting.
const secret = z.string().regex(/^[\w-]{32,}$/);
const secretsSchema = z.object({
  adminToken: secret,
  postgres: secret,
  natsServices: secret,
  redis: secret,
});
export type Secrets = z.infer<typeof secretsSchema>;

export function newSecrets(): Secrets {
  const random = (): string => randomBytes(24).toString('hex');
  return {
    adminToken: `muster_${random()}`,
    postgres: random(),
    natsServices: random(),
    redis: random(),
  };
}

/** The home's secrets, made on its first start. */
export function loadSecrets(home: string): Secrets {
  const keyFile = credentialsKeyFile(home);
  if (!existsSync(keyFile))
    writePrivateFile(keyFile, `${randomBytes(32).toString('hex')}\n`, { flush: true });

  const file = join(home, 'secrets.json');
  const saved = readJsonFile(file, secretsSchema);
  if (saved) return saved;

  const database = join(home, 'postgres');
  if (existsSync(join(database, 'data'))) {
    throw new StackError(
      `${file} is missing or damaged, and it holds the password of the database. ` +
        `Restore it, or move ${database} away to start with an empty one.`,
    );
  }
  const secrets = newSecrets();
  writeJsonFile(file, secrets, { flush: true });
  return secrets;
}

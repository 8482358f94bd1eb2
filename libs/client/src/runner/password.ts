import { runnerLoginSchema } from '@muster/contracts';
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** The NATS password that goes with a state folder's runner id. It is on disk before the stack hears of it. */
export function runnerPassword(stateDir: string | undefined): string {
  const password = randomBytes(24).toString('hex');
  if (stateDir === undefined) return password;
  const file = join(stateDir, 'runner-password');
  const kept = existsSync(file) ? readFileSync(file, 'utf8').trim() : '';
  if (runnerLoginSchema.shape.password.safeParse(kept).success) return kept;
  writeFileSync(file, `${password}\n`, { mode: 0o600, flush: true });
  return password;
}

import type { MusterClient } from '@muster/client';
import type { Run } from '@muster/contracts';
import { CliError, EXIT } from '../support/exit';
import { lookUpRun } from '../support/find';

/** The runner protocol calls a run `run_` and the first 12 digits of its id. */
export function withoutProtocolSpelling(id: string): string {
  return id.replace(/^run_([0-9a-f]{8})([0-9a-f]{4})$/, '$1-$2');
}

export async function findRun(client: MusterClient, prefix: string): Promise<Run> {
  const run = await lookUpRun(client, withoutProtocolSpelling(prefix));
  if (!run) throw new CliError(`There is no run "${prefix}". "muster runs" lists their ids.`, EXIT.badInput);
  return run;
}

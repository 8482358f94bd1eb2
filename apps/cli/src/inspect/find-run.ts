import type { MusterClient } from '@muster/client';
import type { Run } from '@muster/contracts';
import { CliError, EXIT } from '../support/exit';
import { lookUpRun } from '../support/find';

export async function findRun(client: MusterClient, prefix: string): Promise<Run> {
  const run = await lookUpRun(client, prefix);
  if (!run) throw new CliError(`There is no run "${prefix}". "muster runs" lists their ids.`, EXIT.badInput);
  return run;
}

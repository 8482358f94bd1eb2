import { createClient, type MusterClient } from '@muster/client';
import { hasErrorCode } from '@muster/contracts';
import { hasConnection, musterHome, readConnection } from '@muster/local-stack';
import { ensureStack, stopStack } from '../stack/start';

/** Whether the user has pointed at a stack, which is then never replaced by a local one. */
export function isStackChosen(): boolean {
  return Boolean(process.env.MUSTER_URL?.trim()) || hasConnection(musterHome(), 'login');
}

/** The stack that answers now, if one does. A chosen stack that does not answer is an error. */
export async function findStack(): Promise<MusterClient | undefined> {
  const connection = await readConnection();
  if (!connection) return undefined;
  const client = createClient(connection);
  try {
    await client.listProjects({ limit: 1 }, { retryForMs: isStackChosen() ? 3000 : 0 });
    return client;
  } catch (error) {
    const isTokenChosen = Boolean(process.env.MUSTER_TOKEN?.trim());
    if (
      isStackChosen() ||
      (isTokenChosen && hasErrorCode(error, 'unauthorized', 'forbidden', 'rate_limited'))
    )
      throw error;
    // The local stack is down, and something else may have taken its port.
    return undefined;
  }
}

/** Uses the running stack, or else starts the local one for the moment, with no runner so that no work begins. */
export async function withStack<T>(
  action: (client: MusterClient, isTemporary: boolean) => Promise<T>,
): Promise<T> {
  const running = await findStack();
  if (running) return action(running, false);
  const { connection, supervisor } = await ensureStack({ split: false });
  try {
    return await action(createClient(connection), supervisor !== undefined);
  } finally {
    if (supervisor) await stopStack();
  }
}

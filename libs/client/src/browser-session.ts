import { SESSION_PATH, type SignInProof } from '@muster/contracts';
import { type Connection, send } from './http';

/** For a page that the gateway serves. It sets a cookie, and gives the key that the page then uses as its token. */
export async function openBrowserSession(url: string, proof: SignInProof): Promise<string> {
  const request = { method: 'POST', path: SESSION_PATH, headers: { 'content-type': 'application/json' } };
  const response = await send({ url, token: '' }, { ...request, body: JSON.stringify(proof) });
  return ((await response.json()) as { pageKey: string }).pageKey;
}

export async function closeBrowserSession(connection: Connection): Promise<void> {
  await send(connection, { method: 'DELETE', path: SESSION_PATH });
}

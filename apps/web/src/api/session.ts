import { closeBrowserSession, createClient, openBrowserSession, type SignInProof } from '@muster/client';
import { messageOf } from '@muster/contracts';
import { createSetting, createStore } from './store';

/** Half of the session. The other half is a cookie that no script can read, and neither works alone. */
export const pageKey = createSetting('page-key');
/** Why the last sign-in failed. */
export const signInError = createStore<string | null>(null);

export const client = createClient(
  {
    url: location.origin,
    get token() {
      return pageKey.get() ?? '';
    },
  },
  { retryForMs: 3000 },
);

export async function signIn(proof: SignInProof): Promise<void> {
  try {
    pageKey.set(await openBrowserSession(location.origin, proof));
    signInError.set(null);
  } catch (error) {
    signInError.set(messageOf(error));
  }
}

/** The code is in the fragment, which reaches no server's log. */
export async function signInFromLink(): Promise<void> {
  const code = new URLSearchParams(location.hash.slice(1)).get('sign-in');
  if (code === null) return;
  history.replaceState(null, '', location.pathname + location.search);
  await signIn({ code });
}

export async function signOut(): Promise<void> {
  await closeBrowserSession(client.connection);
  pageKey.set(null);
}

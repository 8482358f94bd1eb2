import type { Endpoint } from '@muster/contracts';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { type Access, quote } from './access';

const MAX_QUESTION = 64 * 1024;
/** GitHub needs this name for the tokens of apps. For other tokens, it and GitLab take any name. */
const DEFAULT_USER = 'x-access-token';

/** Answers in the format of git-credential(1), and only a question about the token's own host. */
function answer(question: string, { protocol, host, hostname, port }: Endpoint, token: string): string {
  const lines = question.toLowerCase().split('\n');
  const isOwnHost = lines.includes(`host=${host}`) || lines.includes(`host=${hostname}:${port}`);
  if (!isOwnHost || !lines.includes(`protocol=${protocol}`)) return '';
  const hasUser = lines.some((line) => line.startsWith('username='));
  return `${hasUser ? '' : `username=${DEFAULT_USER}\n`}password=${token}\n`;
}

/** Serves a token from memory, on a socket in `folder`. Git's own credential-cache is the client. */
export async function openTokenAccess(folder: string, endpoint: Endpoint, token: string): Promise<Access> {
  const path = join(folder, 'socket');
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    let question = '';
    socket.setEncoding('utf8').unref();
    socket.on('data', (text: string) => (question = (question + text).slice(0, MAX_QUESTION)));
    socket.on('end', () => socket.end(answer(question, endpoint, token)));
    socket.on('error', () => socket.destroy());
  });
  await once(server.listen(path), 'listening');

  const site = `${endpoint.protocol}://${endpoint.host}`;
  const helper = `!f() { test "$1" != get || git credential-cache --socket ${quote(path)} get; }; f`;
  return {
    config: {
      // Drops the user's helpers for this host alone. Git would hand them the token to store.
      [`credential.${site}.helper`]: '',
      // A setting can be given only once here, and git reads this spelling as the same host.
      [`credential.${site}/.helper`]: helper,
      // What git and curl send along a redirect depends on their versions.
      [`http.${site}.followRedirects`]: 'false',
      // Plain http must stay on this machine.
      ...(endpoint.protocol === 'http' && { [`http.${site}.proxy`]: '' }),
    },
    env: {},
    close: async () => void server.close(),
  };
}

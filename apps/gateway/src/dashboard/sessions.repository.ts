import { SIGN_IN_LINK_SECONDS } from '@muster/contracts';
import { Database, hashToken } from '@muster/platform';
import { Injectable } from '@nestjs/common';

export const SESSION_SECONDS = 30 * 24 * 3600;
const MAX_SESSIONS_OF_TOKEN = 50;

@Injectable()
export class SessionsRepository {
  constructor(private readonly database: Database) {}

  async addLink(code: string, tokenName: string): Promise<void> {
    await this.database.query(
      `WITH cleared AS (DELETE FROM sign_in_links WHERE ends_at < now())
       INSERT INTO sign_in_links SELECT $1, hash, now() + make_interval(secs => $3) FROM tokens WHERE name = $2`,
      [hashToken(code), tokenName, SIGN_IN_LINK_SECONDS],
    );
  }

  /** Gives the hash of its token, and only once. */
  async useLink(code: string): Promise<Buffer | undefined> {
    const [link] = await this.database.query<{ tokenHash: Buffer }>(
      'DELETE FROM sign_in_links WHERE hash = $1 AND ends_at > now() RETURNING token_hash',
      [hashToken(code)],
    );
    return link?.tokenHash;
  }

  /** The token's oldest sessions make room for it. */
  async add(secret: string, tokenHash: Buffer): Promise<void> {
    await this.database.query(
      `WITH cleared AS (
         DELETE FROM browser_sessions WHERE hash IN (
           SELECT hash FROM browser_sessions WHERE ends_at < now()
           UNION ALL (SELECT hash FROM browser_sessions WHERE token_hash = $2 ORDER BY ends_at DESC OFFSET $4))
       ) INSERT INTO browser_sessions VALUES ($1, $2, now() + make_interval(secs => $3))`,
      [hashToken(secret), tokenHash, SESSION_SECONDS, MAX_SESSIONS_OF_TOKEN - 1],
    );
  }

  async remove(secret: string): Promise<void> {
    await this.database.query('DELETE FROM browser_sessions WHERE hash = $1', [hashToken(secret)]);
  }
}

import { ACCESS_LIMITS, MusterError, type Page, type Role, type Token } from '@muster/contracts';
import { Database, hashToken, toPage } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { isSessionSecret } from '../dashboard/session-cookie';

/** The token that MUSTER_ADMIN_TOKEN sets. */
export const ROOT_TOKEN = 'admin';

const IS_LIVE = "revoked_at IS NULL AND coalesce(expires_at, 'infinity') > now()";
const COLUMNS = `name, role, projects, expires_at, created_by, created_at, last_used_at, revoked_at,
  CASE WHEN ${IS_LIVE} THEN 'active' WHEN revoked_at IS NULL THEN 'expired' ELSE 'revoked' END AS status`;

export interface NewToken {
  name: string;
  secret: string;
  role: Role;
  projects: string[] | null;
  lifetimeSeconds: number | null;
  createdBy: string | null;
}

@Injectable()
export class TokensRepository {
  constructor(private readonly database: Database) {}

  /** The root token before this one stops working. */
  async saveRoot(secret: string): Promise<void> {
    await this.database.transaction(async (tx) => {
      await tx.lock('tokens');
      await tx.query(
        "INSERT INTO tokens (name, hash, role) VALUES ($1, $2, 'admin') ON CONFLICT (name) DO UPDATE SET hash = $2",
        [ROOT_TOKEN, hashToken(secret)],
      );
    });
  }

  /** Undefined if the name has been used, in any letter case. */
  add({ name, secret, role, projects, lifetimeSeconds, createdBy }: NewToken): Promise<Token | undefined> {
    return this.database.transaction(async (tx) => {
      await tx.lock('tokens');
      if ((await tx.query(`SELECT 1 FROM tokens WHERE ${IS_LIVE}`)).length >= ACCESS_LIMITS.liveTokens) {
        const detail = `A stack has at most ${ACCESS_LIMITS.liveTokens} active tokens. Revoke one first.`;
        throw new MusterError('invalid_state', detail);
      }
      const [token] = await tx.query<Token>(
        `INSERT INTO tokens (name, hash, role, projects, expires_at, created_by)
         VALUES ($1, $2, $3, $4, now() + make_interval(secs => $5), $6)
         ON CONFLICT DO NOTHING RETURNING ${COLUMNS}`,
        [name, hashToken(secret), role, projects, lifetimeSeconds, createdBy],
      );
      return token;
    });
  }

  /** A browser's session stands for the token that opened it. */
  async findBySecret(secret: string): Promise<Token | undefined> {
    const hash = isSessionSecret(secret)
      ? '(SELECT token_hash FROM browser_sessions WHERE hash = $1 AND ends_at > now())'
      : '$1';
    const statement = `SELECT ${COLUMNS} FROM tokens WHERE hash = ${hash}`;
    return (await this.database.query<Token>(statement, [hashToken(secret)]))[0];
  }

  async findByName(name: string): Promise<Token | undefined> {
    return (await this.database.query<Token>(`SELECT ${COLUMNS} FROM tokens WHERE name = $1`, [name]))[0];
  }

  async list(cursor: string | undefined, limit: number): Promise<Page<Token>> {
    const rows = await this.database.query<Token & { seq: number }>(
      `SELECT seq, ${COLUMNS} FROM tokens WHERE seq > $1 ORDER BY seq LIMIT $2`,
      [cursor ?? 0, limit + 1],
    );
    return toPage(rows, limit, ({ seq, ...token }) => token);
  }

  /** The hashes, in hex, of the tokens and browser sessions that work now. */
  async liveHashes(): Promise<string[]> {
    const statement = `WITH live AS (SELECT hash FROM tokens WHERE ${IS_LIVE})
      SELECT encode(hash, 'hex') AS hash FROM live UNION ALL
      SELECT encode(session.hash, 'hex') FROM live JOIN browser_sessions AS session ON token_hash = live.hash AND ends_at > now()`;
    return (await this.database.query<{ hash: string }>(statement, [])).map(({ hash }) => hash);
  }

  async markUsed(name: string): Promise<void> {
    await this.database.query('UPDATE tokens SET last_used_at = now() WHERE name = $1', [name]);
  }

  async revoke(name: string): Promise<Token | undefined> {
    const [token] = await this.database.query<Token>(
      `UPDATE tokens SET revoked_at = coalesce(revoked_at, now()) WHERE name = $1 RETURNING ${COLUMNS}`,
      [name],
    );
    return token;
  }
}

import type { Role } from '@muster/contracts';
import { Database, hashToken } from '@muster/platform';
import { Injectable } from '@nestjs/common';

@Injectable()
export class TokensRepository {
  constructor(private readonly database: Database) {}

  /** The token that had this name before stops working. */
  async save(name: string, token: string, role: Role): Promise<void> {
    await this.database.transaction(async (tx) => {
      await tx.lock('tokens');
      await tx.query(
        'INSERT INTO tokens (name, hash, role) VALUES ($1, $2, $3) ON CONFLICT (name) DO UPDATE SET hash = $2, role = $3',
        [name, hashToken(token), role],
      );
    });
  }

  async roleOf(token: string): Promise<Role | undefined> {
    const [row] = await this.database.query<{ role: Role }>('SELECT role FROM tokens WHERE hash = $1', [
      hashToken(token),
    ]);
    return row?.role;
  }
}

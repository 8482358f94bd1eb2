import type { MigrationInterface, QueryRunner } from 'typeorm';

export class BrowserTables implements MigrationInterface {
  readonly name = 'BrowserTables1798156800150';

  async up(runner: QueryRunner): Promise<void> {
    // Each names its token by its hash, so that replacing the root token ends them too.
    await runner.query(`
      CREATE TABLE sign_in_links (hash bytea PRIMARY KEY, token_hash bytea NOT NULL, ends_at timestamptz NOT NULL);
      CREATE INDEX ON sign_in_links (ends_at);
      CREATE TABLE browser_sessions (hash bytea PRIMARY KEY, token_hash bytea NOT NULL, ends_at timestamptz NOT NULL);
      CREATE INDEX ON browser_sessions (ends_at);
      CREATE INDEX ON browser_sessions (token_hash, ends_at);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE sign_in_links, browser_sessions');
  }
}

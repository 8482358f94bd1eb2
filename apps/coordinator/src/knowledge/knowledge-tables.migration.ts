import type { MigrationInterface, QueryRunner } from 'typeorm';

export class KnowledgeTables implements MigrationInterface {
  readonly name = 'KnowledgeTables1798156800030';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE documents (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        seq bigint GENERATED ALWAYS AS IDENTITY,
        project_id text NOT NULL REFERENCES projects,
        name text NOT NULL,
        digest text NOT NULL,
        length integer NOT NULL,
        version integer NOT NULL DEFAULT 1,
        created_at timestamptz NOT NULL DEFAULT now(),
        updated_at timestamptz NOT NULL DEFAULT now(),
        UNIQUE (project_id, name)
      );
      CREATE INDEX documents_in_order ON documents (project_id, seq) INCLUDE (length);

      -- The only copy of a document's text.
      CREATE TABLE document_passages (
        document_id uuid NOT NULL REFERENCES documents ON DELETE CASCADE,
        start integer NOT NULL,
        -- It has no index, so that a search always starts from the words.
        project_id text NOT NULL,
        line integer NOT NULL,
        text text NOT NULL,
        words tsvector NOT NULL,
        PRIMARY KEY (document_id, start)
      );
      CREATE INDEX document_passages_by_words ON document_passages USING gin (words);

      CREATE TABLE entities (
        seq bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        project_id text NOT NULL REFERENCES projects,
        type text NOT NULL,
        key text NOT NULL,
        name text NOT NULL,
        properties json NOT NULL,
        words tsvector NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        UNIQUE (project_id, type, key)
      );
      CREATE INDEX entities_in_order ON entities (project_id, seq);
      CREATE INDEX entities_by_words ON entities USING gin (words);

      -- An end may be a task or a session, which have no row here, so ends are ids and not foreign keys.
      CREATE TABLE relationships (
        seq bigint GENERATED ALWAYS AS IDENTITY,
        project_id text NOT NULL REFERENCES projects,
        from_id text NOT NULL,
        type text NOT NULL,
        to_id text NOT NULL,
        properties json NOT NULL,
        PRIMARY KEY (project_id, from_id, type, to_id)
      );
      CREATE INDEX relationships_by_target ON relationships (project_id, to_id);
      CREATE INDEX relationships_in_order ON relationships (project_id, seq);

      CREATE INDEX runs_beginning_sessions ON runs (project_id, seq) WHERE kind = 'prompt' AND run_number = 1;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP INDEX runs_beginning_sessions;
      DROP TABLE relationships, entities, document_passages, documents;
    `);
  }
}

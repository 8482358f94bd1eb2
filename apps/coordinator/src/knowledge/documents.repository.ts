import type { Input, KnowledgeDocument, Page } from '@muster/contracts';
import { conditions, Database, type Sql, toPage, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { type Passage, PASSAGE_LENGTH } from './passages';
import { type Term, termRows, vectorOf } from './terms';

const COLUMNS = 'id, project_id, name, length, version, created_at, updated_at';

export interface HitRow extends Passage {
  documentId: string;
  name: string;
  score: number;
  /** The places in the query of the terms that counted. */
  sought: number[];
  /** The terms that it has, by their place in the query. */
  found: { number: number; stem: string | null }[];
}

@Injectable()
export class DocumentsRepository {
  constructor(private readonly database: Database) {}

  async findByName(
    sql: Sql,
    projectId: string,
    name: string,
  ): Promise<(KnowledgeDocument & { digest: string }) | undefined> {
    const [document] = await sql.query<KnowledgeDocument & { digest: string }>(
      `SELECT ${COLUMNS}, digest FROM documents WHERE project_id = $1 AND name = $2`,
      [projectId, name],
    );
    return document;
  }

  async totals(tx: Transaction, projectId: string): Promise<{ count: number; length: number }> {
    const [totals] = await tx.query<{ count: number; length: number }>(
      'SELECT count(*), coalesce(sum(length), 0) AS length FROM documents WHERE project_id = $1',
      [projectId],
    );
    return totals ?? { count: 0, length: 0 };
  }

  /** Leaves the document without passages. */
  async save(
    tx: Transaction,
    {
      projectId,
      name,
      digest,
      length,
    }: Pick<KnowledgeDocument, 'projectId' | 'name' | 'length'> & { digest: string },
  ): Promise<KnowledgeDocument> {
    const [document] = await tx.query<KnowledgeDocument>(
      `WITH saved AS (
         INSERT INTO documents (project_id, name, digest, length) VALUES ($1, $2, $3, $4)
         ON CONFLICT (project_id, name) DO UPDATE
         SET digest = $3, length = $4, version = documents.version + 1, updated_at = now()
         RETURNING ${COLUMNS}
       ), emptied AS (DELETE FROM document_passages WHERE document_id = (SELECT id FROM saved))
       SELECT * FROM saved`,
      [projectId, name, digest, length],
    );
    return document as KnowledgeDocument;
  }

  /** `title` holds the words that count for more. */
  async addPassages(
    tx: Transaction,
    { id, projectId }: KnowledgeDocument,
    passages: (Passage & { words: string; title: string })[],
  ): Promise<void> {
    await tx.query(
      `INSERT INTO document_passages (document_id, project_id, start, line, text, words)
       SELECT $1, $2, start, line, text, ${vectorOf('words')} || setweight(${vectorOf('title')}, 'B')
       FROM json_to_recordset($3) AS passage (start integer, line integer, text text, words text, title text)`,
      [id, projectId, JSON.stringify(passages)],
    );
  }

  async list({ projectId, name, cursor, limit }: Input<'listDocuments'>): Promise<Page<KnowledgeDocument>> {
    const { where, parameters } = conditions({ 'project_id =': projectId, 'name =': name, 'seq >': cursor });
    const rows = await this.database.query<KnowledgeDocument & { seq: number }>(
      `SELECT seq, ${COLUMNS} FROM documents WHERE ${where} ORDER BY seq LIMIT $${parameters.length + 1}`,
      [...parameters, limit + 1],
    );
    return toPage(rows, limit, ({ seq, ...document }) => document);
  }

  /** One statement, so that the passages and the document are of the same version. */
  async read({
    projectId,
    documentId,
    offset,
    limit,
  }: Input<'readDocument'>): Promise<(KnowledgeDocument & { passages: Passage[] }) | undefined> {
    const [document] = await this.database.query<KnowledgeDocument & { passages: Passage[] }>(
      `SELECT ${COLUMNS}, (
         SELECT coalesce(json_agg(passage ORDER BY start), '[]') FROM (
           SELECT start, line, text FROM document_passages WHERE document_id = $2 AND start BETWEEN $3 AND $4
         ) AS passage
       ) AS passages FROM documents WHERE project_id = $1 AND id = $2`,
      [projectId, documentId, offset - PASSAGE_LENGTH, offset + limit],
    );
    return document;
  }

  async remove(tx: Transaction, projectId: string, id: string): Promise<KnowledgeDocument | undefined> {
    const [document] = await tx.query<KnowledgeDocument>(
      `DELETE FROM documents WHERE project_id = $1 AND id = $2 RETURNING ${COLUMNS}`,
      [projectId, id],
    );
    return document;
  }

  /**
   * Passages with every term or, if there is none, with any. `ts_rank` knows how often a passage has a term, but
   * not how rare the term is, so each is weighed by that as in BM25. Fillers count only if there is nothing else.
   */
  search(projectId: string, terms: Term[], offset: number, limit: number): Promise<HitRow[]> {
    return this.database.query<HitRow>(
      `WITH asked AS (${termRows('$2')}),
       terms AS MATERIALIZED (SELECT * FROM asked WHERE NOT is_filler OR (SELECT bool_and(is_filler) FROM asked)),
       matches AS (
         SELECT document_id, start, number, stem, ts_rank(words, query) AS rank,
                count(*) OVER (PARTITION BY number) AS spread
         FROM terms JOIN document_passages ON words @@ query AND project_id = $1
       ), size AS (SELECT sum(length / ${PASSAGE_LENGTH} + 1) AS passages FROM documents WHERE project_id = $1),
       scored AS (
         SELECT document_id, start, count(*) = (SELECT count(*) FROM terms) AS has_all,
                sum((0.1 + rank) * ln(1 + passages::float8 / spread) ORDER BY number) AS score,
                json_agg(json_build_object('number', number, 'stem', stem)) AS found
         FROM matches, size GROUP BY document_id, start
       ), best AS (
         SELECT * FROM scored WHERE has_all OR NOT EXISTS (SELECT FROM scored WHERE has_all)
         ORDER BY score DESC, document_id, start OFFSET $3 LIMIT $4
       )
       SELECT document_id, name, start, line, text, score, found, ARRAY(SELECT number FROM terms) AS sought
       FROM best JOIN document_passages USING (document_id, start) JOIN documents ON id = document_id
       ORDER BY score DESC, document_id, start`,
      [projectId, JSON.stringify(terms), offset, limit],
    );
  }
}

import {
  type AuditEntry,
  headOf,
  type Input,
  MusterError,
  type Page,
  type RunCaller,
  storableText,
} from '@muster/contracts';
import { conditions, Database, Log, Loops, SETTINGS, toPage } from '@muster/platform';
import { Inject, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import type { GatewaySettings } from '../settings';

const PRUNE_INTERVAL_MS = 3_600_000;
const LONGEST_TEXT = 300;

export type Attempt = Pick<AuditEntry, 'actor' | 'action'> &
  Partial<Pick<AuditEntry, 'projectId' | 'target' | 'address'>>;
/** What is learnt while a change is made. */
export type AuditDetails = Partial<Pick<AuditEntry, 'projectId' | 'fields' | 'createdId'>>;

/** A path is the caller's text, and may hold a token that was given in place of its name. */
function safe(text: string | null | undefined): string | null {
  if (text === null || text === undefined) return null;
  return storableText(headOf(text.replace(/muster_[0-9a-f]{16,}/gi, 'muster_***'), LONGEST_TEXT));
}

/** An entry is committed before its change begins, so no crash leaves a change without one. */
@Injectable()
export class AuditLog implements OnApplicationBootstrap {
  constructor(
    private readonly database: Database,
    private readonly loops: Loops,
    private readonly log: Log,
    @Inject(SETTINGS) private readonly settings: GatewaySettings,
  ) {}

  onApplicationBootstrap(): void {
    this.loops.every(PRUNE_INTERVAL_MS, 'prune the audit log', () =>
      this.database.prune('audit_entries', `at < now() - interval '${this.settings.MUSTER_AUDIT_DAYS} days'`),
    );
  }

  /** Gives the entry's number, for `finish`. */
  async add({ actor, action, projectId, target, address }: Attempt, outcome = 'unknown'): Promise<number> {
    const [row] = await this.database.query<{ seq: number }>(
      `INSERT INTO audit_entries (actor, action, project_id, target, address, outcome, fields)
       VALUES ($1, $2, $3, $4, $5, $6, '{}') RETURNING seq`,
      [actor, action, safe(projectId), safe(target), safe(address), outcome],
    );
    return (row as { seq: number }).seq;
  }

  /** Never throws: the change has been made, and its caller must hear of that. */
  async finish(seq: number, outcome: string, details: AuditDetails = {}): Promise<void> {
    await this.database
      .query(
        `UPDATE audit_entries SET outcome = $2, project_id = coalesce($3, project_id), fields = $4, created_id = $5
         WHERE seq = $1`,
        [seq, outcome, safe(details.projectId), details.fields ?? [], safe(details.createdId)],
      )
      .catch((error: unknown) =>
        this.log.warn({ err: error, seq, outcome }, 'An audit entry lacks its outcome'),
      );
  }

  /** Records an agent's call of a tool that changes something. `isUnfinished` tells a wait from a failure. */
  async ofToolCall<T>(
    { runId, projectId, agentId }: RunCaller,
    tool: string,
    call: () => Promise<T>,
    isUnfinished: (error: unknown) => boolean = () => false,
  ): Promise<T> {
    const seq = await this.add({ actor: `run:${runId}`, action: tool, projectId, target: agentId });
    try {
      const result = await call();
      await this.finish(seq, 'ok');
      return result;
    } catch (error) {
      const code = error instanceof MusterError ? error.code : 'internal';
      await this.finish(seq, isUnfinished(error) ? 'waiting' : code);
      throw error;
    }
  }

  async list({
    projectId,
    actor,
    action,
    cursor,
    limit,
  }: Input<'listAuditEntries'>): Promise<Page<AuditEntry>> {
    const { where, parameters } = conditions({
      'project_id =': projectId,
      'actor =': actor,
      'action =': action,
      'seq <': cursor,
    });
    const rows = await this.database.query<AuditEntry & { seq: number }>(
      `SELECT * FROM audit_entries WHERE ${where} ORDER BY seq DESC LIMIT $${parameters.length + 1}`,
      [...parameters, limit + 1],
    );
    return toPage(rows, limit, ({ seq, ...entry }) => entry);
  }
}

import fc from 'fast-check';
import type { Hints } from './from-schema';
import type { Route } from './routes';
import { OUTSIDE_HOST } from './sealed-stack';

/** The kind of thing that a field names. A kind is the word before its id in a path. */
const KINDS: Record<string, string> = {
  projects: 'projectId projects project_id project',
  agents:
    'agentId agent agents agent_id assignee assignedTo claimant reportsTo heir boss recipient fromAgentId approver',
  plans: 'planId plan_id',
  tasks: 'taskId task_id parentTaskId dependsOn',
  'agent-runs': 'runId parentRunId sessionId',
  approvals: 'approval_id',
  credentials: 'credentialId',
  drafts: 'revises',
  triggerIds: 'triggerId',
  runners: 'runner_id',
  runs: 'run_id',
  sessions: 'session_id parent_session_id',
  blueprints: 'agent_name',
};
const KIND_OF_FIELD = new Map(
  Object.entries(KINDS).flatMap(([kind, fields]) => fields.split(' ').map((field) => [field, kind] as const)),
);

const MEANINGFUL: Record<string, unknown[]> = {
  cron: ['0 0 29 2 *', '* * * * *', '@daily', '0 0 L * 5#2'],
  timezone: ['UTC', 'Pacific/Apia', 'Australia/Lord_Howe'],
  'timeout defaultTimeout silenceTimeout expiresIn time': ['1s', '90m', '7d'],
  'url repo remote': [`http://${OUTSIDE_HOST}/a/b.git`, '/nowhere/repo'],
  host: [OUTSIDE_HOST],
  secret: ['0123456789abcdef0123456789abcdef'],
  since: [
    '2026-01-01T00:00:00Z',
    '0000-01-01T00:00:00Z',
    '0001-01-01T00:00:00+23:59',
    '9999-12-31T23:59:59Z',
  ],
  'from to entity': ['service:api', 'service:web'],
  'base branch defaultRef': ['main'],
};
const MEANINGS = new Map(
  Object.entries(MEANINGFUL).flatMap(([fields, values]) =>
    fields.split(' ').map((field) => [field, values] as const),
  ),
);

const WORK = [{ command: 'true' }, { prompt: 'Do it.', agent: 'ann' }];
const ACTION = [
  { command: 'true' },
  { prompt: 'Do it.', agentId: 'ann' },
  { plan: { tasks: [{ id: 'a', command: 'true' }] } },
];
/** What an object needs beyond its required fields, by its route or its field. */
const EXAMPLES: Record<string, object[]> = {
  createRun: WORK,
  createTask: [...WORK, {}],
  tasks: [...WORK, { command: 'true', approval: 'before' }],
  createAgent: [{ name: 'Cy' }, { name: 'Di', reportsTo: 'ann' }],
  createSchedule: ACTION,
  createTrigger: ACTION.map((action) => ({ ...action, on: 'on_document_ingested' })),
  'schedules.*': ACTION,
  'triggers.*': ACTION.map((action) => ({ ...action, on: 'on_document_ingested' })),
  createDraft: [{ description: 'Add a page.' }],
  createDiscussion: [{ agents: ['ann', 'bob'] }],
  decideDiscussion: [{ text: 'The first.' }],
  createGrant: [{ agentId: 'ann' }],
  sendMessage: [{ recipient: 'ann' }],
  createRelationship: [{ type: 'uses' }],
  removeRelationship: [{ type: 'uses' }],
  setBudget: [{ usd: 1 }],
  createEntity: [{ type: 'service' }],
  createHttpRun: [{ type: 'start_session' }],
};

/** Remembers what the stack's answers have named, so that requests can name things that exist. */
export class World {
  private readonly ids = new Map<string, string[]>();

  readonly hints: Hints = (field) => {
    const values = field.endsWith('{}') ? EXAMPLES[field.slice(0, -2)] : MEANINGS.get(field);
    const kind = KIND_OF_FIELD.get(field);
    return kind ? this.idOf(kind) : Array.isArray(values) ? fc.constantFrom(...values) : undefined;
  };

  /** One of the ids that are known when a value is drawn. */
  idOf(kind: string): fc.Arbitrary<string> {
    return fc.noBias(fc.nat()).map((choice) => {
      const known = this.ids.get(kind) ?? [];
      return known[choice % known.length] ?? '00000000-0000-4000-8000-000000000000';
    });
  }

  /** Forgets all but one project, since an id means nothing in another. */
  moveTo(projectId: string): void {
    this.ids.clear();
    this.ids.set('projects', [projectId]);
  }

  learn({ path }: Pick<Route, 'path'>, answer: unknown): void {
    const kind = path === '/agents' ? 'blueprints' : (path.split('/').at(-1) ?? '');
    if (kind === 'projects' || /^\/api\/(plans|tasks|agent-runs|approvals)/.test(path)) return;
    const {
      run = answer,
      agents,
      items = agents ?? [run],
    } = (answer ?? {}) as { agents?: unknown; run?: unknown; items?: Record<string, unknown>[] };
    const isNamed = /^(tokens|webhooks|triggers|mcp-servers|blueprints)$/.test(kind);
    for (const item of Array.isArray(items) ? (items as Record<string, unknown>[]) : []) {
      this.add(kind, isNamed ? item?.name : item?.key && kind === 'entities' ? item.key : item?.id);
      if (kind === 'triggers' && item?.webhook) this.add('triggerIds', item.id);
      for (const field of ['runner_id', 'run_id', 'session_id'])
        this.add(KIND_OF_FIELD.get(field) ?? '', item?.[field]);
    }
  }

  private add(kind: string, id: unknown): void {
    const known = this.ids.get(kind) ?? [];
    if (typeof id === 'string' && !known.includes(id)) this.ids.set(kind, [...known, id]);
  }
}

import { z } from 'zod';
import { LIMITS } from '../limits';
import { type Demands, pathSchema, textSchema } from './common';

export * from './blueprint';
export * from './mask-secrets';
export * from './session-event';

// The HTTP runner protocol has shapes of its own: snake_case, null for what is unset, and unknown fields ignored.

export const HTTP_RUNNER_LIMITS = {
  executorBytes: 16 * 1024,
  eventBytes: 8 * 1024 * 1024,
  /** The lists of runs and sessions have no pages, so they give the newest. */
  listed: 1000,
  listedPrompt: 10_000,
} as const;

/** What only a runner of this protocol offers. */
export const HTTP_RUNNER_CAPABILITY = 'http-runner';

/** Null and an empty text both mean that the field is not set. */
export function unsetOr<S extends z.ZodType>(schema: S): z.ZodType<z.output<S> | undefined> {
  return z.preprocess((value) => (value === null || value === '' ? undefined : value), schema.optional());
}

/** Executors name files after it. */
export const httpSessionIdSchema = z
  .string()
  .regex(/^\w[\w.:-]{0,99}$/, 'Use 1 to 100 letters, digits, "_", ".", ":" or "-".');

export const httpTagsSchema = z.array(textSchema(100)).max(LIMITS.tags);

export const httpDemandsSchema = z.object({
  hostname: unsetOr(textSchema(255)),
  project_dir: unsetOr(pathSchema),
  executor_profile: unsetOr(textSchema(100)),
  tags: unsetOr(httpTagsSchema),
});
export type HttpDemands = Partial<z.infer<typeof httpDemandsSchema>>;

export function fromHttpDemands({
  hostname,
  project_dir,
  executor_profile,
  tags,
}: HttpDemands = {}): Demands {
  return { hostname, projectDir: project_dir, executorProfile: executor_profile, tags };
}

/** Undefined when nothing is demanded. */
export function toHttpDemands({ hostname, projectDir, executorProfile, tags = [] }: Demands = {}):
  HttpDemands | undefined {
  if (!hostname && !projectDir && !executorProfile && tags.length === 0) return undefined;
  return { hostname, project_dir: projectDir, executor_profile: executorProfile, tags };
}

export const RUN_TYPES = ['start_session', 'resume_session'] as const;
export const EXECUTION_MODES = ['sync', 'async_poll', 'async_callback'] as const;
export type ExecutionMode = (typeof EXECUTION_MODES)[number];

export const HTTP_RUN_STATUSES = [
  'pending',
  'claimed',
  'running',
  'completed',
  'failed',
  'stopping',
  'stopped',
] as const;

export interface HttpRun {
  run_id: string;
  type: (typeof RUN_TYPES)[number];
  session_id: string;
  agent_name: string | null;
  prompt: string;
  project_dir: string | null;
  parent_session_id: string | null;
  execution_mode: ExecutionMode;
  demands: HttpDemands | null;
  status: (typeof HTTP_RUN_STATUSES)[number];
  runner_id: string | null;
  error: string | null;
  created_at: string;
  claimed_at: string | null;
  started_at: string | null;
  completed_at: string | null;
  timeout_at: string | null;
}

export interface HttpSession {
  session_id: string;
  status: 'pending' | 'running' | 'finished' | 'stopping' | 'stopped';
  created_at: string;
  project_dir: string | null;
  agent_name: string | null;
  last_resumed_at: string | null;
  parent_session_id: string | null;
  execution_mode: ExecutionMode;
  executor_session_id: string | null;
  executor_profile: string | null;
  hostname: string | null;
}

export interface HttpRunner {
  runner_id: string;
  registered_at: string;
  last_heartbeat: string;
  hostname: string;
  project_dir: string;
  executor_profile: string;
  executor: Record<string, unknown>;
  tags: string[];
  require_matching_tags: boolean;
  status: 'online' | 'stale';
  seconds_since_heartbeat: number;
}

/** One answer to a poll holds exactly one of these. */
export type PollAnswer = { deregistered: true } | { stop_runs: string[] } | { run: HttpRun };

/** The protocol's ids are the first 12 digits of Muster's own, behind a prefix. */
export function httpIdOf(prefix: 'run' | 'ses' | 'lnch', uuid: string): string {
  return `${prefix}_${uuid.replaceAll('-', '').slice(0, 12)}`;
}

/** Version 8, which no runner on NATS may have. */
const RUNNER_UUID_END = '-8000-8000-000000000000';

/** Undefined for what is no id of a runner of this protocol. */
export function runnerUuidOf(runnerId: string): string | undefined {
  const digits = /^lnch_([0-9a-f]{8})([0-9a-f]{4})$/.exec(runnerId);
  return digits ? `${digits[1]}-${digits[2]}${RUNNER_UUID_END}` : undefined;
}

export function isHttpRunner(uuid: string): boolean {
  return uuid.endsWith(RUNNER_UUID_END);
}

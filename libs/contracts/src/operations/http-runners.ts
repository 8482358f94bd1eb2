import { z } from 'zod';
import { LIMITS } from '../limits';
import { callerSchema } from '../models/access';
import { pathSchema, promptSchema, slugSchema, textSchema, uuidSchema } from '../models/common';
import {
  blueprintLabelsSchema,
  blueprintNameSchema,
  blueprintSchema,
  blueprintStatusSchema,
  EXECUTION_MODES,
  HTTP_RUN_STATUSES,
  HTTP_RUNNER_LIMITS,
  type HttpAgent,
  httpDemandsSchema,
  type HttpRun,
  type HttpRunner,
  type HttpSession,
  httpSessionIdSchema,
  httpTagsSchema,
  type PollAnswer,
  RUN_TYPES,
  type SessionEvent,
  sessionEventSchema,
  unsetOr,
} from '../models/http-runner';
import { mcpServersSchema } from '../models/mcp-server';
import { declareOperations, type OutputOf, type ParsedInputOf } from './operation';
import { projectOperations } from './projects';
import { runnerProtocol } from './runner-protocol';

export * from './http-runner-routes';

/** The gateway adds the caller to what the request holds. */
const called = z.object({ caller: callerSchema });
const ofRunner = called.extend({ runner_id: z.string() });
const ofRun = called.extend({ run_id: z.string() });
const ofSession = called.extend({ session_id: z.string() });
/** `project_id` is Muster's addition, for a name that several projects have. */
const inProject = called.extend({ project_id: unsetOr(slugSchema) });
const ofAgent = inProject.extend({ name: z.string() });
const report = ofRunner.extend({ run_id: z.string() });
const poll = ofRunner.extend({ pollId: uuidSchema });

const sessionFields = {
  agent_name: unsetOr(textSchema(LIMITS.title)),
  project_dir: unsetOr(pathSchema),
};
const binding = {
  executor_session_id: textSchema(500),
  hostname: textSchema(255),
  executor_profile: textSchema(100),
};
const agentFields = {
  system_prompt: z.string().max(LIMITS.prompt).nullish(),
  mcp_servers: unsetOr(
    z
      .record(z.string(), z.looseObject({}))
      .transform((servers): unknown =>
        Object.fromEntries(
          Object.entries(servers).map(([name, server]) => {
            const given = Object.entries(server).filter(([, value]) => value !== null);
            return [name, { type: 'stdio', ...Object.fromEntries(given) }];
          }),
        ),
      )
      .pipe(mcpServersSchema),
  ),
  skills: unsetOr(blueprintLabelsSchema),
  tags: unsetOr(blueprintLabelsSchema),
  capabilities: unsetOr(
    z.array(z.string()).max(0, 'Install an agent that has capabilities with "muster apply".'),
  ),
  demands: unsetOr(httpDemandsSchema),
};
const description = z.string().max(10_000);

/** What a change is filed under in the audit log. */
type InProject = { project_id: string };

const ok = z.custom<{ ok: true }>();
const withSession = z.custom<InProject & { ok: true; session: HttpSession }>();
const stopped = z.custom<
  InProject & {
    ok: true;
    run_id?: string;
    session_id: string;
    status: string;
    message: string;
  }
>();
const agent = z.custom<HttpAgent>();
const changedAgent = z.custom<InProject & HttpAgent>();

/** With its run's token in this header, one of Muster's own runners shows that it holds a run of the agent. */
export const RUN_TOKEN_HEADER = 'x-muster-run-token';

function operation<I extends z.ZodType, O extends z.ZodType>(
  summary: string,
  input: I,
  output: O,
): { summary: string; service: 'coordinator'; input: I; output: O } {
  return { summary, service: 'coordinator', input, output };
}

/** What the gateway asks for the routes of the HTTP runner protocol. */
export const internalHttpRunnerOperations = declareOperations({
  registerHttpRunner: operation(
    'Register a runner under the id that its host, folder and profile give.',
    called.extend({
      hostname: binding.hostname,
      project_dir: pathSchema,
      executor_profile: binding.executor_profile,
      executor: unsetOr(
        z
          .record(z.string(), z.unknown())
          .refine(
            (executor) => JSON.stringify(executor).length <= HTTP_RUNNER_LIMITS.executorBytes,
            `Must be at most ${HTTP_RUNNER_LIMITS.executorBytes} characters of JSON.`,
          ),
      ),
      tags: unsetOr(httpTagsSchema),
      require_matching_tags: unsetOr(z.boolean()),
    }),
    z.custom<
      | {
          runner_id: string;
          poll_endpoint: string;
          poll_timeout_seconds: number;
          heartbeat_interval_seconds: number;
        }
      | { duplicate: Record<string, string> }
    >(),
  ),
  pollHttpRunner: operation(
    "Take the runner's next order. With none, it has room for a run until the poll ends.",
    poll,
    z.custom<{ answer: PollAnswer } | { holdSeconds: number }>(),
  ),
  endHttpPoll: operation('End a poll that delivered nothing, and take back what it was given.', poll, ok),
  reportHttpRunStarted: operation('Say that a run has started.', report, ok),
  reportHttpRunCompleted: operation('Say that a run has completed.', report, ok),
  reportHttpRunFailed: operation('Say that a run has failed.', report.extend({ error: z.string() }), ok),
  reportHttpRunStopped: operation('Say that a run was stopped.', report, ok),
  beatHttpRunner: operation('Say that a runner lives.', ofRunner, ok),
  listHttpRunners: operation('List the runners.', called, z.custom<{ runners: HttpRunner[] }>()),
  deregisterHttpRunner: operation(
    'Remove a runner, or with its next poll tell it to leave.',
    ofRunner.extend({ self: z.stringbool().default(false) }),
    z.custom<{ ok: true; message: string; initiated_by: 'self' | 'external' }>(),
  ),

  createHttpRun: operation(
    'Start or resume a session.',
    inProject.extend({
      ...sessionFields,
      type: z.enum(RUN_TYPES),
      prompt: promptSchema,
      session_id: unsetOr(httpSessionIdSchema),
      parent_session_id: unsetOr(z.string()),
      execution_mode: unsetOr(z.enum(EXECUTION_MODES)),
      additional_demands: unsetOr(httpDemandsSchema),
    }),
    z.custom<{ run_id: string; session_id: string; status: 'pending'; project_id: string }>(),
  ),
  listHttpRuns: operation(
    'List the runs.',
    called.extend({ status: unsetOr(z.enum(HTTP_RUN_STATUSES)) }),
    z.custom<{ runs: HttpRun[] }>(),
  ),
  getHttpRun: operation('Read a run.', ofRun, z.custom<HttpRun>()),
  stopHttpRun: operation('Stop a run.', ofRun, stopped),

  createHttpSession: operation(
    'Make a session with no run.',
    inProject.extend({
      ...sessionFields,
      session_id: httpSessionIdSchema,
      parent_session_id: unsetOr(z.string()),
    }),
    withSession,
  ),
  listHttpSessions: operation('List the sessions.', called, z.custom<{ sessions: HttpSession[] }>()),
  getHttpSession: operation('Read a session.', ofSession, z.custom<{ session: HttpSession }>()),
  getHttpSessionStatus: operation(
    "Read a session's status.",
    ofSession,
    z.custom<{ status: HttpSession['status'] | 'not_existent' }>(),
  ),
  getHttpSessionResult: operation("Read a session's last answer.", ofSession, z.custom<{ result: string }>()),
  getHttpSessionAffinity: operation(
    'Say where a session lives.',
    ofSession,
    z.custom<{ affinity: Pick<HttpSession, 'session_id' | 'project_dir' | keyof typeof binding> }>(),
  ),
  bindHttpSession: operation(
    'Say which executor has taken a session up.',
    ofSession.extend({ ...binding, project_dir: sessionFields.project_dir }),
    withSession,
  ),
  updateHttpSession: operation(
    "Change a session's metadata.",
    ofSession.extend({
      ...sessionFields,
      last_resumed_at: unsetOr(textSchema(100)),
      executor_session_id: unsetOr(binding.executor_session_id),
      hostname: unsetOr(binding.hostname),
      executor_profile: unsetOr(binding.executor_profile),
    }),
    withSession,
  ),
  addHttpSessionEvent: operation(
    "Store an event, and give what it adds to its run's transcript.",
    called.extend({ event: sessionEventSchema }),
    z.object({ project_id: z.string(), transcript: runnerProtocol.appendTranscript.input.nullable() }),
  ),
  appendSessionTranscript: {
    summary: "Store the entries that a session's event has made.",
    service: 'history',
    input: runnerProtocol.appendTranscript.input,
    output: z.object({}),
  },
  listHttpSessionEvents: operation(
    "List a session's events.",
    ofSession.extend({
      limit: z.coerce.number().int().min(1).max(LIMITS.pageSize).default(100),
      offset: z.coerce.number().int().min(0).max(1e9).default(0),
    }),
    z.custom<{ events: (SessionEvent & { id: number })[] }>(),
  ),
  stopHttpSession: operation("Stop a session's unfinished runs.", ofSession, stopped),
  deleteHttpSession: operation(
    'Stop a session and forget it.',
    ofSession,
    z.custom<
      InProject & {
        ok: true;
        session_id: string;
        deleted: { session: true; events_count: number; runs_count: number };
        runs_removed_from_cache: number;
      }
    >(),
  ),

  listHttpAgents: operation(
    'List the blueprints.',
    inProject.extend({ tags: z.string().optional() }),
    z.array(agent),
  ),
  getHttpAgent: operation('Read a blueprint.', ofAgent.extend({ run_token: z.string().optional() }), agent),
  createHttpAgent: operation(
    'Add a blueprint.',
    ofAgent.extend({ ...agentFields, description }),
    changedAgent,
  ),
  updateHttpAgent: operation(
    'Change a blueprint.',
    ofAgent.extend({ ...agentFields, description: unsetOr(description) }),
    changedAgent,
  ),
  setHttpAgentStatus: operation(
    'Hide or show a blueprint.',
    ofAgent.extend({ status: blueprintStatusSchema }),
    changedAgent,
  ),
  deleteHttpAgent: operation('Remove a blueprint.', ofAgent, z.custom<InProject>()),
});

type HttpOperations = typeof internalHttpRunnerOperations;
export type HttpOperationName = keyof HttpOperations;
export type HttpInput<Name extends HttpOperationName> = ParsedInputOf<HttpOperations[Name]>;
export type HttpOutput<Name extends HttpOperationName> = OutputOf<HttpOperations[Name]>;

export const blueprintOperations = declareOperations({
  applyBlueprints: {
    summary: 'Create or replace agents from blueprints of the HTTP runner protocol, all or none.',
    service: 'coordinator',
    method: 'POST',
    path: '/api/projects/:projectId/blueprints',
    role: 'operator',
    input: z.strictObject({
      projectId: slugSchema,
      blueprints: z.record(blueprintNameSchema, blueprintSchema),
    }),
    output: projectOperations.applyManifest.output,
  },
});

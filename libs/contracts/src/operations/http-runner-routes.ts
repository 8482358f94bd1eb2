import type { Role } from '../models/access';
import type { HttpOperationName } from './http-runners';
import type { HttpMethod } from './operation';

export interface HttpRunnerRoute {
  method: HttpMethod;
  path: string;
  /** The least role that may call it. */
  role: Role;
  /** A runner's token is let in too, and held to its own work. */
  runners?: true;
  /** The gateway answers `health` itself. */
  operation: HttpOperationName | 'health';
}

function routes(
  access: Pick<HttpRunnerRoute, 'role' | 'runners'>,
  operations: Record<`${HttpMethod} /${string}`, HttpRunnerRoute['operation']>,
): HttpRunnerRoute[] {
  return Object.entries(operations).map(([route, name]) => {
    const [method, path] = route.split(' ') as [HttpMethod, string];
    return { method, path, ...access, operation: name };
  });
}

/** Every route of the HTTP runner protocol. They are served at the gateway's root. */
export const HTTP_RUNNER_ROUTES: readonly HttpRunnerRoute[] = [
  ...routes(
    { role: 'runner' },
    {
      'POST /runner/register': 'registerHttpRunner',
      'GET /runner/runs': 'pollHttpRunner',
      'POST /runner/runs/:run_id/started': 'reportHttpRunStarted',
      'POST /runner/runs/:run_id/completed': 'reportHttpRunCompleted',
      'POST /runner/runs/:run_id/failed': 'reportHttpRunFailed',
      'POST /runner/runs/:run_id/stopped': 'reportHttpRunStopped',
      'POST /runner/heartbeat': 'beatHttpRunner',
    },
  ),
  ...routes({ role: 'viewer' }, { 'GET /runners': 'listHttpRunners', 'GET /runs': 'listHttpRuns' }),
  ...routes(
    { role: 'viewer', runners: true },
    {
      'GET /health': 'health',
      'GET /runs/:run_id': 'getHttpRun',
      'GET /sessions': 'listHttpSessions',
      'GET /sessions/:session_id': 'getHttpSession',
      'GET /sessions/:session_id/status': 'getHttpSessionStatus',
      'GET /sessions/:session_id/result': 'getHttpSessionResult',
      'GET /sessions/:session_id/affinity': 'getHttpSessionAffinity',
      'GET /sessions/:session_id/events': 'listHttpSessionEvents',
      'GET /events/:session_id': 'listHttpSessionEvents',
      'GET /agents': 'listHttpAgents',
      'GET /agents/:name': 'getHttpAgent',
    },
  ),
  ...routes(
    { role: 'operator', runners: true },
    {
      'DELETE /runners/:runner_id': 'deregisterHttpRunner',
      'POST /runs': 'createHttpRun',
      'POST /sessions/:session_id/bind': 'bindHttpSession',
      'PATCH /sessions/:session_id/metadata': 'updateHttpSession',
      'POST /sessions/:session_id/events': 'addHttpSessionEvent',
      'POST /events': 'addHttpSessionEvent',
      'DELETE /sessions/:session_id': 'deleteHttpSession',
    },
  ),
  ...routes(
    { role: 'operator' },
    {
      'POST /runs/:run_id/stop': 'stopHttpRun',
      'POST /sessions': 'createHttpSession',
      'POST /sessions/:session_id/stop': 'stopHttpSession',
      'POST /agents': 'createHttpAgent',
      'PATCH /agents/:name': 'updateHttpAgent',
      'PATCH /agents/:name/status': 'setHttpAgentStatus',
      'DELETE /agents/:name': 'deleteHttpAgent',
    },
  ),
];

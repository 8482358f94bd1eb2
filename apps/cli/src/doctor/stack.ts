import type { MusterClient } from '@muster/client';
import {
  allItems,
  describeHold,
  hasErrorCode,
  messageOf,
  type Readiness,
  type Runner,
} from '@muster/contracts';
import type { Finding } from './findings';
import { missingVariable } from './machine';

const ANSWER_MS = 10_000;
const MOST_PROJECTS = 20;
const MOST_NAMED = 5;

async function checkServices({ connection: { url } }: MusterClient): Promise<Finding[]> {
  const response = await fetch(`${url.replace(/\/+$/, '')}/readyz`, {
    signal: AbortSignal.timeout(ANSWER_MS),
  });
  const { ready, checks } = (await response.json()) as Readiness;
  if (ready) return [{ verdict: 'ok', subject: 'stack', detail: `It is ready at ${url}.` }];
  return Object.entries(checks)
    .filter(([, verdict]) => verdict !== 'ok')
    .map(([subject, verdict]) => ({
      verdict: 'fix',
      subject,
      detail: `${verdict} (its log has the cause; "muster status" names the folder)`,
    }));
}

function checkRunners(online: Runner[]): Finding {
  const slots = online.reduce((sum, runner) => sum + runner.slots, 0);
  return online.length > 0
    ? { verdict: 'ok', subject: 'runners', detail: `${online.length} online, with ${slots} slots.` }
    : {
        verdict: 'fix',
        subject: 'runners',
        detail: 'None is online, so nothing can run. Start one with "muster runner".',
      };
}

async function checkStoppages(client: MusterClient): Promise<Finding[]> {
  const [{ paused }, holds] = await Promise.all([client.getFleetHold(), client.listHolds()]);
  return [
    ...(paused
      ? [
          {
            verdict: 'note',
            subject: 'fleet',
            detail: 'It is paused. "muster resume --all" lets it go on.',
          } as const,
        ]
      : []),
    ...holds.items.map((hold): Finding => ({
      verdict: hold.resumesAt ? 'note' : 'fix',
      subject: 'login',
      detail: describeHold(hold),
    })),
  ];
}

async function checkParked(client: MusterClient): Promise<Finding[]> {
  const { items } = await client.listParkedMessages();
  const detail = `${items.length} could not be applied, so some work may be stuck. See and retry them under Settings in "muster open".`;
  return items.length > 0 ? [{ verdict: 'fix', subject: 'parked events', detail }] : [];
}

/** `keysOfRunner` is known only when the local runner is the only one. */
async function checkAgents(
  client: MusterClient,
  keysOfRunner: NodeJS.ProcessEnv | undefined,
): Promise<Finding[]> {
  const projects = (await allItems((cursor) => client.listProjects({ cursor }))).filter(
    ({ status }) => status === 'active',
  );
  const findings: Finding[] = [];
  for (const { id: projectId } of projects.slice(-MOST_PROJECTS)) {
    const agents = await allItems((cursor) => client.listAgents({ projectId, cursor }));
    const beats = await allItems((cursor) => client.listHeartbeats({ projectId, cursor }));
    const offline = new Set(beats.filter(({ status }) => status === 'offline').map(({ agentId }) => agentId));
    const faults = agents.flatMap(({ id, executor, provider, model }) => {
      const missing =
        executor === 'llm' && provider && keysOfRunner && missingVariable(provider, keysOfRunner);
      if (executor === 'llm' && !(provider && model))
        return `${id} needs a provider and a model: see "muster team set --help".`;
      if (missing) return `${id} needs ${missing}. Set it, and then run "muster down" and "muster up".`;
      return offline.has(id)
        ? `No runner suits ${id}. Install what it runs on, or start a runner with its tags.`
        : [];
    });
    findings.push(
      ...faults
        .slice(0, MOST_NAMED)
        .map((detail): Finding => ({ verdict: 'fix', subject: `project ${projectId}`, detail })),
    );
  }
  return findings;
}

/** A check that the token may not make is left out. */
async function attempt(subject: string, checking: Promise<Finding[]>): Promise<Finding[]> {
  return checking.catch((error: unknown) =>
    hasErrorCode(error, 'forbidden')
      ? []
      : [{ verdict: 'note', subject, detail: `Not checked. ${messageOf(error)}` }],
  );
}

export async function checkStack(
  client: MusterClient,
  localRunnersEnv: NodeJS.ProcessEnv | undefined,
): Promise<Finding[]> {
  const services = await checkServices(client).catch((error: unknown): Finding[] => [
    {
      verdict: 'fix',
      subject: 'stack',
      detail: `${client.connection.url} does not answer (${messageOf(error)}). Check the address, and that the stack is up.`,
    },
  ]);
  if (services.some(({ verdict }) => verdict === 'fix')) return services;
  try {
    await client.getCaller();
  } catch (error) {
    return [...services, { verdict: 'fix', subject: 'token', detail: messageOf(error) }];
  }
  const checkWorkers = async (): Promise<Finding[]> => {
    const online = (await allItems((cursor) => client.listRunners({ cursor }))).filter(
      ({ status }) => status !== 'offline',
    );
    const agents =
      online.length > 0 ? await checkAgents(client, online.length === 1 ? localRunnersEnv : undefined) : [];
    return [checkRunners(online), ...agents];
  };
  const rest = [
    attempt('runners', checkWorkers()),
    attempt('holds', checkStoppages(client)),
    attempt('parked events', checkParked(client)),
  ];
  return [...services, ...(await Promise.all(rest)).flat()];
}

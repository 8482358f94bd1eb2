import type { MusterClient } from '@muster/client';
import {
  ACP_PROFILES,
  type AgentDefinition,
  didYouMean,
  expandManifest,
  formatPath,
  hasErrorCode,
  LIMITS,
  LLM_PROVIDERS,
  type Manifest,
  type Output,
} from '@muster/contracts';
import type { ManifestOptions } from '@muster/plans';
import { readProjectState } from '../plans/draft';
import { warn } from '../plans/source-file';
import { withStack } from '../support/connect';
import { CliError, EXIT } from '../support/exit';
import { count, oneLine, print, printJson, printTable } from '../support/output';
import { ensureProject } from '../support/project';
import { chosenProject, type ProjectFlags } from './chosen-project';
import { readSources } from './sources';

export interface ApplyFlags extends ProjectFlags {
  provider?: string;
  model?: string;
  dryRun?: boolean;
  json?: boolean;
}

type Change = Output<'applyManifest'>['items'][number];

const KINDS = { agent: 'agent', mcpServer: 'MCP server', schedule: 'schedule', trigger: 'trigger' } as const;
const CHANGES = ['created', 'updated', 'unchanged'] as const;

function refuse(message: string): never {
  throw new CliError(message, EXIT.badInput);
}

function llmOf({ provider: named, model }: ApplyFlags): ManifestOptions['llm'] {
  if (named === undefined && model === undefined) return undefined;
  const provider = LLM_PROVIDERS.find((each) => each === (named?.toLowerCase() ?? 'anthropic'));
  if (!provider) refuse(`--provider: Use one of ${LLM_PROVIDERS.join(', ')}.`);
  if (provider !== 'anthropic' && !model) refuse(`--provider ${provider} needs --model too.`);
  return { provider, model };
}

/** The stack checks this too, but only once the project exists, and a refusal must leave no new project behind. */
function checkBosses(agents: Record<string, AgentDefinition>): void {
  const ids = Object.keys(agents);
  for (const id of ids) {
    const chain = [id];
    for (const member of chain) {
      const boss = agents[member]?.reportsTo;
      if (boss === undefined) break;
      if (!Object.hasOwn(agents, boss))
        refuse(`The agent "${member}" reports to "${boss}", which is no agent.${didYouMean(boss, ids)}`);
      if (chain.includes(boss)) refuse(`"reportsTo" leads in a circle: ${[...chain, boss].join(' → ')}.`);
      chain.push(boss);
    }
  }
}

/** For the same reason. */
async function checkStarts(client: MusterClient, manifest: Manifest): Promise<void> {
  const { agents, schedules, triggers } = expandManifest(manifest);
  for (const { path, definition } of [...schedules, ...triggers]) {
    const { agentId, plan } = definition;
    const known = [...Object.keys({ ...agents, ...plan?.agents }), ...ACP_PROFILES];
    if (agentId && !known.includes(agentId))
      refuse(`${formatPath(path)}: There is no agent "${agentId}".${didYouMean(agentId, known)}`);
  }
  for (const { path, definition } of schedules) {
    await client
      .previewSchedule({ cron: definition.cron, timezone: definition.timezone })
      .catch((error: unknown) => {
        if (hasErrorCode(error, 'invalid_input')) refuse(`${formatPath(path)}: ${error.message}`);
        throw error;
      });
  }
}

function preview(manifest: Required<Manifest>, about: object, json: boolean | undefined): void {
  const { agents, mcpServers } = manifest;
  const { schedules, triggers } = expandManifest(manifest);
  // A server's definition can hold a secret, so only its type is shown.
  const items = [
    ...Object.entries(agents).map(([name, definition]) => ({ kind: 'agent' as const, name, definition })),
    ...Object.entries(mcpServers).map(([name, { type }]) => ({ kind: 'mcpServer' as const, name, type })),
    ...schedules.map(({ id }) => ({ kind: 'schedule' as const, name: id })),
    ...triggers.map(({ id }) => ({ kind: 'trigger' as const, name: id })),
  ];
  if (json) return printJson({ ...about, dryRun: true, items });
  printTable(
    ['KIND', 'NAME'],
    items.map(({ kind, name }) => [KINDS[kind], oneLine(name)]),
  );
  print(`${count(items.length, 'definition')} read. Nothing was changed.`);
}

export async function apply(paths: string[], flags: ApplyFlags): Promise<void> {
  const { manifest, blueprints, warnings } = await readSources(paths, llmOf(flags));
  warn(warnings);
  const serverCount = Object.keys(manifest.mcpServers).length;
  if (Object.values(manifest).every((byName) => Object.keys(byName).length === 0)) {
    refuse(
      `There is no agent or MCP server in ${paths.join(', ')}, and no schedule or trigger. Nothing was changed.`,
    );
  }
  if (serverCount > LIMITS.mcpServersPerProject) {
    refuse(`A project has at most ${LIMITS.mcpServersPerProject} MCP servers, and these are ${serverCount}.`);
  }
  const { projectId, repository } = await chosenProject(flags);
  if (flags.dryRun) return preview(manifest, { projectId, warnings }, flags.json);

  const { items } = await withStack(async (client) => {
    if (!(await readProjectState(client, projectId)).project) {
      checkBosses(manifest.agents);
      await checkStarts(client, manifest);
      await ensureProject(client, projectId, repository);
    }
    const applied = await client.applyManifest({ projectId, ...manifest });
    if (Object.keys(blueprints).length === 0) return applied;
    // The manifest has installed their agents, all or none. This adds what only a blueprint has.
    const extras = await client.applyBlueprints({ projectId, blueprints });
    const extended = (item: Change): Change | undefined =>
      item.change === 'unchanged'
        ? extras.items.find(({ kind, name }) => kind === item.kind && name === item.name)
        : undefined;
    return { items: applied.items.map((item) => extended(item) ?? item) };
  });
  if (flags.json) return printJson({ projectId, warnings, items });
  printTable(
    ['KIND', 'NAME', 'CHANGE'],
    items.map(({ kind, name, change }) => [KINDS[kind], oneLine(name), change]),
  );
  const totals = CHANGES.flatMap((change) => {
    const amount = items.filter((item) => item.change === change).length;
    return amount > 0 ? [`${amount} ${change}`] : [];
  });
  print(`Project ${projectId}: ${totals.join(', ')}.`);
}

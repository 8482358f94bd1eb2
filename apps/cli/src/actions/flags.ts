import type { MusterClient } from '@muster/client';
import type { ActionDraft } from '@muster/contracts';
import { checkDraft, type Draft, draftPlan, readProjectState } from '../plans/draft';
import { SourceFile, warn } from '../plans/source-file';
import { CliError, EXIT } from '../support/exit';
import type { ProjectScope } from '../team/in-project';

export interface ActionFlags extends ProjectScope {
  command?: string;
  prompt?: string;
  plan?: string;
  agent?: string;
  timeout?: string;
  tags?: string[];
  env?: string[];
}

function variableOf(assignment: string): [string, string] {
  const at = assignment.indexOf('=');
  if (at < 1) throw new CliError('--env: Write it as NAME=value.', EXIT.badInput);
  return [assignment.slice(0, at), assignment.slice(at + 1)];
}

export function requireWork({ command, prompt, plan }: ActionFlags): void {
  if ((command ?? prompt ?? plan) === undefined)
    throw new CliError('Say what it starts, with --command, --prompt or --plan.', EXIT.badInput);
}

/** All but the plan. */
export function actionFieldsOf(
  flags: ActionFlags,
): Omit<ActionDraft, 'timeout' | 'plan'> & { timeout?: string } {
  const { command, prompt, timeout, tags, agent: agentId } = flags;
  return {
    command,
    prompt,
    timeout,
    tags,
    agentId,
    env: flags.env && Object.fromEntries(flags.env.map(variableOf)),
  };
}

/** Reads a plan file as `muster run` does, with its faults at their lines. */
export async function readPlanFile(
  client: MusterClient,
  { plan, repo, project, agent }: ActionFlags,
): Promise<Draft | undefined> {
  if (plan === undefined) return undefined;
  const draft = await draftPlan(await SourceFile.open(plan, {}), { repo, project, agent }, client);
  warn(draft.read.warnings);
  await checkDraft(draft, await readProjectState(client, draft.projectId));
  return draft;
}

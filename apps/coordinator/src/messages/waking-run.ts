import {
  type ChatMessage,
  isLocalRepository,
  LIMITS,
  lineOf,
  PRIORITIES,
  type Project,
  workspaceOffBase,
} from '@muster/contracts';
import type { RunOrder, StoredRun } from '../runs/run-row';
import { firstOfSession, runBeside } from '../sessions/follow-on-runs';
import type { MessageRow } from './messages.repository';
import { mailText } from './wording';

type Place = Omit<RunOrder, 'priority'>;

function inProject(
  id: string,
  work: RunOrder['work'],
  { gitConfig, id: projectId }: Project,
  origin: RunOrder['origin'],
): Place {
  const place = { id, projectId, work, origin, demands: {} };
  if (!gitConfig) return place;
  const demands = isLocalRepository(gitConfig.url) ? { hostname: origin?.hostname } : {};
  return { ...place, demands, workspace: workspaceOffBase(id, gitConfig, 'Answer a message') };
}

/** `other` is the sender's run, or else the agent's own last. The agent works beside it if that had a worktree. */
export function wakingRun(
  id: string,
  message: MessageRow,
  project: Project,
  other: StoredRun | undefined,
): RunOrder {
  const { recipient, fromRunId, role, sender, body, round } = message;
  const work = { kind: 'prompt' as const, prompt: mailText(message), agentId: recipient };
  const isBeside = other && (other.request.workspace || (fromRunId && !project.gitConfig));
  return {
    ...(isBeside
      ? runBeside(other, id, work)
      : inProject(id, work, project, message.origin ?? other?.request.origin)),
    title: `From ${sender}: ${lineOf(body, LIMITS.title)}`,
    priority: role === 'user' ? PRIORITIES.urgent : (other?.priority ?? PRIORITIES.normal),
    round,
    payerPlanId: fromRunId ? (other?.planId ?? other?.request.payerPlanId) : undefined,
    lineage: {
      ...firstOfSession(id),
      planId: (fromRunId && other?.planId) || undefined,
      wokenBy: role === 'user' ? 'person' : 'agent',
    },
  };
}

/** What the person who woke the agent is told. Undefined if there is nothing to tell. */
export function replyOf({ result, failure }: StoredRun): Pick<ChatMessage, 'role' | 'body'> | undefined {
  const { summary, commit, baseCommit } = result ?? {};
  const unmerged =
    commit !== baseCommit &&
    `Its changes are saved as commit ${commit}, and not merged. To have work checked and merged, assign it as a task.`;
  const body = [failure ? `Its run did not finish: ${failure.message}` : summary, unmerged]
    .filter(Boolean)
    .join('\n\n');
  return body ? { role: failure ? 'system' : 'agent', body } : undefined;
}

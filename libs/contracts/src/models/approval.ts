import { z } from 'zod';
import { suggestPrefixes } from '../command-prefixes';
import { visible, visibleLine } from '../text';
import { slugSchema, timestampSchema, urgencySchema, uuidSchema } from './common';
import { AGENT_OPERATIONS } from './permissions';
import { runLabelsSchema } from './run';

/** Stands for any person where an agent's id could be. No agent can have it. */
export const HUMAN = 'human';

/** An `escalated` request is still open, with another approver. A `withdrawn` one has nobody waiting for it. */
export const APPROVAL_STATUSES = ['pending', 'escalated', 'approved', 'denied', 'withdrawn'] as const;
export type ApprovalStatus = (typeof APPROVAL_STATUSES)[number];

export function isApprovalOpen(status: ApprovalStatus): boolean {
  return status === 'pending' || status === 'escalated';
}

export const TASK_GATES = ['start_task', 'merge_task', 'continue_task'] as const;

export const approvalSchema = z.object({
  id: uuidSchema,
  projectId: slugSchema,
  targetAgentId: z
    .string()
    .nullable()
    .describe('Who would act. Null for a command, or an unnamed coding agent.'),
  requestingAgentId: z.string().nullable(),
  approverAgentId: z.string().describe('The agent that is asked, or "human". A person may always answer.'),
  operation: z.enum([...AGENT_OPERATIONS, ...TASK_GATES, 'continue_conversation']),
  operationDetails: z.object({ originalRequest: z.string(), parameters: z.record(z.string(), z.unknown()) }),
  status: z.enum(APPROVAL_STATUSES),
  summary: z.string(),
  urgency: urgencySchema,
  runId: uuidSchema.nullable(),
  planId: uuidSchema.nullable(),
  taskId: uuidSchema.nullable(),
  taskKey: z.string().nullable(),
  /** `by` is the approver itself, the name of a person's token, or "muster". */
  escalations: z.array(
    z.object({ from: z.string(), to: z.string(), by: z.string(), reason: z.string(), at: timestampSchema }),
  ),
  resolvedBy: z.string().nullable(),
  reason: z.string().nullable(),
  createdAt: timestampSchema,
  resolvedAt: timestampSchema.nullable(),
});
export type Approval = z.infer<typeof approvalSchema>;

/** A task that waits for a person before it starts, before it merges, or after triage has given up. */
export const taskGateSchema = z.object({
  id: uuidSchema,
  projectId: slugSchema,
  labels: runLabelsSchema,
  agentId: slugSchema.optional(),
  operation: z.enum(TASK_GATES),
  summary: z.string(),
  /** What is shown: the command or prompt, or the commit and its files. */
  parameters: z.record(z.string(), z.unknown()),
  urgency: urgencySchema.optional(),
});
export type TaskGate = z.infer<typeof taskGateSchema>;

/** The prefixes that would cover its command. None for another operation, or for what one agent asks of another. */
export function prefixesFor({
  operation,
  operationDetails,
  requestingAgentId,
  targetAgentId,
}: Approval): string[] {
  const isOwnCommand = operation === 'run_command' && requestingAgentId === targetAgentId;
  return isOwnCommand ? suggestPrefixes(String(operationDetails.parameters.command)) : [];
}

export function canBePermanent({ operation, requestingAgentId, targetAgentId }: Approval): boolean {
  return (
    AGENT_OPERATIONS.some((name) => name === operation) &&
    requestingAgentId !== null &&
    targetAgentId !== null
  );
}

export function quotedList(texts: string[]): string {
  return texts.map((text) => `"${visibleLine(text)}"`).join(' and ');
}

export function fateOf({ status, approverAgentId, resolvedBy, reason }: Approval): string {
  if (isApprovalOpen(status)) return `waits for ${approverAgentId === HUMAN ? 'a person' : approverAgentId}`;
  return visibleLine(`${status}${resolvedBy ? ` by ${resolvedBy}` : ''}${reason ? `: ${reason}` : ''}`);
}

function textOf(value: unknown): string {
  if (typeof value === 'string') return value;
  const isListOfLines =
    Array.isArray(value) && value.every((item) => typeof item === 'string' && !item.includes('\n'));
  return isListOfLines ? value.join('\n') : JSON.stringify(value, null, 2);
}

/** Each parameter that has a value, by name, whole and with nothing unseen. */
export function shownParameters(parameters: Record<string, unknown>): [name: string, text: string][] {
  return Object.entries(parameters)
    .filter(([, value]) => value !== null && !(Array.isArray(value) && value.length === 0))
    .map(([name, value]) => [visibleLine(name), visible(textOf(value))]);
}

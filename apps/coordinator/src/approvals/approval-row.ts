import { AGENT_OPERATIONS, type Approval, type OperationRequest } from '@muster/contracts';

export interface ApprovalRow extends Approval {
  seq: number;
  decisionRunId: string | null;
}

/** The tool call that waits for an answer. */
export interface WaitingCall {
  runId: string;
  fence: number;
  callKey: string;
  /** The same for the same request, by the same agents, in the same task or session. */
  fingerprint: string;
}

export type ApprovalDraft = Omit<
  Approval,
  | 'approverAgentId'
  | 'status'
  | 'runId'
  | 'escalations'
  | 'resolvedBy'
  | 'reason'
  | 'createdAt'
  | 'resolvedAt'
> & { call?: WaitingCall };

export function toApproval({ seq, decisionRunId, ...approval }: ApprovalRow): Approval {
  return approval;
}

/** Undefined for what is no agent's operation, such as a task's gate. */
export function requestOf({ operation, operationDetails }: Approval): OperationRequest | undefined {
  const known = AGENT_OPERATIONS.find((name) => name === operation);
  return known && { operation: known, parameters: operationDetails.parameters };
}

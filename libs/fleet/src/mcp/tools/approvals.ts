import { type Approval, headOf, textSchema } from '@muster/contracts';
import { z } from 'zod';
import { theOne } from '../fleet-view';
import { fleetTool, idArgument } from '../tool';

export const APPROVALS_LISTED = 20;
const DETAILS_SHOWN = 2000;

export const approvalViewSchema = z.object({
  approval_id: z.string(),
  project: z.string(),
  status: z.string(),
  summary: z.string(),
  details: z.string().describe('What would be done, as JSON. It ends in … if it is cut.'),
  asked_by: z.string().nullable(),
  approver: z.string().describe('An agent, or "human".'),
  task_id: z.string().nullable(),
});

export function approvalView(approval: Approval): z.infer<typeof approvalViewSchema> {
  return {
    approval_id: approval.id,
    project: approval.projectId,
    status: approval.status,
    summary: approval.summary,
    details: headOf(JSON.stringify(approval.operationDetails.parameters), DETAILS_SHOWN),
    asked_by: approval.requestingAgentId,
    approver: approval.approverAgentId,
    task_id: approval.taskId,
  };
}

export const listApprovals = fleetTool({
  name: 'list_approvals',
  title: 'List approvals',
  description: `List the requests for permission that work is waiting on, the oldest ${APPROVALS_LISTED}.`,
  effect: 'reads',
  input: z.strictObject({}),
  output: z.object({ approvals: z.array(approvalViewSchema), has_more: z.boolean() }),
  async call(_input, { host }) {
    const { items, nextCursor } = await (await host.stack()).searchApprovals({ limit: APPROVALS_LISTED });
    return { approvals: items.map(approvalView), has_more: nextCursor !== null };
  },
});

export const answerApproval = fleetTool({
  name: 'answer_approval',
  title: 'Answer an approval',
  description:
    "Approve a request for permission once, or deny it. The decision is the user's: show them the request first, unless they have already told you how to answer.",
  effect: 'destroys',
  input: z.strictObject({
    approval_id: idArgument,
    decision: z.enum(['approve', 'deny']),
    reason: textSchema(2000).optional().describe('The agent that asked reads it.'),
  }),
  output: z.object({ approval: approvalViewSchema }),
  async call({ approval_id: idPrefix, decision, reason }, { host }) {
    const client = await host.stack();
    const search = client.searchApprovals({ idPrefix, status: 'all', limit: 2 });
    const { projectId, id } = await theOne('approval', idPrefix, search);
    return { approval: approvalView(await client[decision]({ projectId, approvalId: id, reason })) };
  },
});

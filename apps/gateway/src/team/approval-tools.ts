import { Bus, request } from '@muster/bus';
import { decisionSchema, internalOperations, newGrantSchema, slugSchema } from '@muster/contracts';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { type RunTool, runTool } from '../mcp/run-tool';
import { Toolbox } from '../mcp/toolbox';

@Injectable()
export class ApprovalTools {
  constructor(
    private readonly bus: Bus,
    toolbox: Toolbox,
  ) {
    toolbox.add(this.answerApproval(), this.grantPermission());
  }

  private answerApproval(): RunTool {
    return runTool({
      name: 'answer_approval',
      description:
        'Answers the request for approval that you were asked to decide. To escalate passes it up the chain.',
      input: decisionSchema,
      isReadOnly: false,
      call: async (answer, { caller: { runId, fence } }) => {
        const { status, approverAgentId } = await request(this.bus, internalOperations.decideApproval, {
          runId,
          fence,
          ...answer,
        });
        return status === 'escalated' ? { status, to: approverAgentId } : { status };
      },
    });
  }

  private grantPermission(): RunTool {
    const { operations, permanent, scope } = newGrantSchema.shape;
    return runTool({
      name: 'grant_permission',
      description: 'Lets an agent below you do without asking something that you may do yourself.',
      input: z.object({ agent_name: slugSchema, operations, permanent, scope }),
      isReadOnly: false,
      call: async ({ agent_name: agentId, ...grant }, { caller: { runId, fence }, idempotencyKey }) => {
        await request(
          this.bus,
          internalOperations.grantAsAgent,
          { runId, fence, agentId, grant },
          { idempotencyKey },
        );
        return { status: 'granted' };
      },
    });
  }
}

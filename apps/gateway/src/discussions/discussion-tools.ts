import { Bus, request } from '@muster/bus';
import { discussionTermsSchema, internalOperations } from '@muster/contracts';
import { Injectable } from '@nestjs/common';
import { type RunTool, runTool } from '../mcp/run-tool';
import { Toolbox } from '../mcp/toolbox';
import { requireParticipants } from './participants';

@Injectable()
export class DiscussionTools {
  constructor(
    private readonly bus: Bus,
    toolbox: Toolbox,
  ) {
    toolbox.add(this.startDiscussion());
  }

  private startDiscussion(): RunTool {
    return runTool({
      name: 'start_discussion',
      description:
        'Has other agents propose, argue and vote on a question, and returns their decision, which becomes project ' +
        'knowledge. A deadlock waits for a person. It costs several runs, so keep it for choices that affect others.',
      input: discussionTermsSchema,
      isReadOnly: false,
      call: async (terms, call) => {
        const { caller, callKey, startFrom } = call;
        await requireParticipants(this.bus, caller.projectId, terms);
        const agents = terms.agents.map((agent_name) => ({ agent_name }));
        await call.permit({ operation: 'spawn_agents', parameters: { ...terms, agents } });
        const { id, status, decision } = await call.waitFor(async (keepsProcess) => {
          const input = { runId: caller.runId, fence: caller.fence, callKey, startFrom, keepsProcess, terms };
          return (await request(this.bus, internalOperations.awaitDiscussion, input)).ended;
        });
        return {
          discussion_id: id,
          status,
          decision: decision?.text ?? null,
          proposed_by: decision?.proposedBy,
          decided_by: decision?.decidedBy,
        };
      },
    });
  }
}

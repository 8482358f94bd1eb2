import { Bus, request } from '@muster/bus';
import {
  AUTO_AGENT,
  headOf,
  HUMAN,
  internalOperations,
  judgeIdOf,
  JUDGES,
  LIMITS,
  MusterError,
  operations,
  type RunCaller,
  textSchema,
} from '@muster/contracts';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { type RunTool, runTool } from '../mcp/run-tool';
import { Toolbox } from '../mcp/toolbox';
import { newReportSchema, reportOf } from './new-report';

/** An agent with one of these ids would review its maker's work, or get every task that is left to the selector. */
const JUDGING_IDS = [AUTO_AGENT, ...JUDGES.map(judgeIdOf)];

const MESSAGES_SHOWN = 20;
const BODY_SHOWN = 4000;

function addressOf({ projectId, agentId }: RunCaller): { projectId: string; agentId: string } {
  if (agentId) return { projectId, agentId };
  throw new MusterError(
    'invalid_state',
    'You are not one of the named agents of this project, so you have none.',
  );
}

@Injectable()
export class TeamTools {
  constructor(
    private readonly bus: Bus,
    toolbox: Toolbox,
  ) {
    toolbox.add(this.createAgent(), this.sendMessage(), this.readMessages(), this.updateMemory());
  }

  private createAgent(): RunTool {
    return runTool({
      name: 'create_agent',
      description:
        'Adds an agent that reports to you, with your model and tools and at most your permissions.',
      input: newReportSchema,
      isReadOnly: false,
      call: async (wish, call) => {
        if (JUDGING_IDS.includes(wish.id))
          throw MusterError.at('id', `Only a person may define "${wish.id}". Choose another id.`);
        const { projectId, agentId } = call.caller;
        const maker = agentId
          ? await request(this.bus, operations.getAgent, { projectId, agentId })
          : undefined;
        const definition = { ...reportOf(maker, wish), id: wish.id };
        await call.permit({ operation: 'create_agent', parameters: definition });
        const { id, port, permissions } = await request(
          this.bus,
          operations.createAgent,
          { ...definition, projectId, createdBy: maker?.id },
          { idempotencyKey: call.idempotencyKey },
        );
        return { id, port, permissions };
      },
    });
  }

  private sendMessage(): RunTool {
    return runTool({
      name: 'send_message',
      description:
        'Sends a message to an agent, which reads it at its next step or is woken by it, or to "human". It does not wait for an answer.',
      input: z.object({ to: textSchema(LIMITS.title), body: textSchema(LIMITS.message) }),
      isReadOnly: false,
      call: async ({ to, body }, call) => {
        if (to !== HUMAN) await call.permit({ operation: 'send_message', parameters: { to, body } });
        const { runId, fence } = call.caller;
        const input = { runId, fence, recipient: to, body };
        const { status } = await request(this.bus, internalOperations.sendAsAgent, input, {
          idempotencyKey: call.idempotencyKey,
        });
        const held =
          'Agents have woken each other too many times in a row. A person has been asked whether to go on.';
        return status === 'held' ? { status, note: held } : { status: 'sent' };
      },
    });
  }

  private readMessages(): RunTool {
    return runTool({
      name: 'read_messages',
      description:
        'Gives the last messages that you sent or were sent, oldest first. New ones reach you without this.',
      input: z.object({}),
      isReadOnly: true,
      call: async (_input, { caller }) => {
        const { items } = await request(this.bus, operations.listChatMessages, {
          ...addressOf(caller),
          limit: MESSAGES_SHOWN,
        });
        const messages = items
          .filter(({ status }) => status !== 'held')
          .map(({ role, sender, recipient, body, metadata, createdAt }) => {
            return {
              role,
              from: sender,
              to: recipient,
              body: headOf(body, BODY_SHOWN),
              metadata: metadata ?? undefined,
              at: createdAt,
            };
          });
        return { messages: messages.reverse() };
      },
    });
  }

  private updateMemory(): RunTool {
    return runTool({
      name: 'update_memory',
      description:
        'Replaces the notes that your later runs are given. A line about each run is added by itself.',
      input: z.object({ memory: z.string().max(LIMITS.memory) }),
      isReadOnly: false,
      call: async ({ memory }, { caller }) => {
        await request(this.bus, operations.updateAgent, { ...addressOf(caller), memorySummary: memory });
        return { status: 'saved' };
      },
    });
  }
}

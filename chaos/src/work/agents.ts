import type { AgentDefinition } from '@muster/contracts';
import { type ModelAnswer, type ModelRequest, type ModelScript, SCRIPTED_USAGE } from '@muster/testing';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Ledger } from './ledger';
import { JOBS } from './terms';

const THINKING_MS = 300;
const llm = {
  provider: 'anthropic',
  model: 'scripted',
  maxOutputTokens: SCRIPTED_USAGE.outputTokens,
} as const;

export const AGENTS: Record<string, AgentDefinition> = {
  lead: { ...llm, tools: ['spawn_agents'] },
  worker: { ...llm, tools: ['run_command'] },
  spender: { ...llm, tools: ['list_files'] },
};

const call = (name: string, input: Record<string, unknown>): ModelAnswer => ({
  toolCalls: [{ name, input }],
});

function answerTo({ toolResults }: ModelRequest, plan: string, key: string, ledger: Ledger): ModelAnswer {
  if (key === 'spend') return call('list_files', { pattern: `step-${toolResults.length}` });
  const [result] = toolResults;
  if (result) return { text: key === 'lead' ? result.text : `Did <${plan} ${key}>` };
  if (key !== 'lead')
    return call('run_command', { command: ledger.command({ what: 'act', plan, key, value: '-' }) });
  return call('spawn_agents', {
    agents: JOBS.map((job) => ({ agent_name: 'worker', task: `<${plan} ${job}>` })),
  });
}

/** A lead hands out its jobs and repeats the results. A worker runs one command, for which it must ask. */
export function modelScript(ledger: Ledger): ModelScript {
  const value = String(SCRIPTED_USAGE.inputTokens + SCRIPTED_USAGE.outputTokens);
  return async (request) => {
    const [, plan = '', key = ''] = /<(\w+-\d+) (\w+)>/.exec(request.prompt) ?? [];
    ledger.add({ what: 'answer', plan, key, value });
    await sleep(THINKING_MS);
    return answerTo(request, plan, key, ledger);
  };
}

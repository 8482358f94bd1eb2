import type { Approval } from '@muster/contracts';

interface Words {
  yes: string;
  no: string;
  /** The label of a reason that goes with a yes. */
  note: string;
  afterNo: string;
}

const OF_AN_AGENT: Words = {
  yes: 'Approve once',
  no: 'Deny',
  note: 'Reason',
  afterNo: 'The agent is told your reason, and goes on without it.',
};
const OF_A_GATE: Words = {
  ...OF_AN_AGENT,
  afterNo: 'The task fails with your reason. You can retry it later.',
};

const OWN_WORDS: Partial<Record<Approval['operation'], Words>> = {
  start_task: { ...OF_A_GATE, yes: 'Approve start' },
  merge_task: { ...OF_A_GATE, yes: 'Approve merge' },
  continue_task: { ...OF_A_GATE, yes: 'Try again', no: 'Give up', note: 'Advice for the agent' },
  continue_conversation: {
    ...OF_AN_AGENT,
    yes: 'Let it go on',
    afterNo: 'The message sets no agent to work.',
  },
};

export function wordsFor({ operation }: Approval): Words {
  return OWN_WORDS[operation] ?? OF_AN_AGENT;
}

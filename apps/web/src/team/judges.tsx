import { type Agent, type Judge, judgeIdOf, JUDGES } from '@muster/contracts';
import type { ReactNode } from 'react';
import { useIsAllowed } from '../api/actions';
import { Button } from '../ui/button';
import { Section } from '../ui/page';
import { sentenceCase } from '../ui/status';
import { Table } from '../ui/table';
import { AgentLink } from './agent-link';

const JOBS: Record<Judge, string> = {
  planner: 'Turns a sentence into a plan',
  selector: 'Chooses the agent for a task',
  evaluator: 'Reviews work against its acceptance criteria',
  triage: 'Decides what to do after a failure',
};

export function judgeWithId(id: string | undefined): Judge | undefined {
  return JUDGES.find((judge) => judgeIdOf(judge) === id);
}

export function Judges({
  agents,
  onReplace,
}: {
  agents: Agent[];
  onReplace: (id: string) => void;
}): ReactNode {
  const isAllowed = useIsAllowed('createAgent');
  const replacement = (judge: Judge): ReactNode => {
    const agent = agents.find(({ id }) => id === judgeIdOf(judge));
    if (agent)
      return (
        <>
          Replaced by <AgentLink agent={agent} className="link" />
        </>
      );
    return (
      <Button
        aria-label={`Replace the ${judge}`}
        disabled={!isAllowed}
        onClick={() => onReplace(judgeIdOf(judge))}
      >
        Replace
      </Button>
    );
  };
  return (
    <Section title="Built-in judges">
      <Table
        label="Built-in judges"
        rows={[...JUDGES]}
        keyOf={(judge) => judge}
        columns={[
          { title: 'Judge', cell: (judge) => <span className="font-medium">{sentenceCase(judge)}</span> },
          { title: 'What it does', cell: (judge) => JOBS[judge], grows: true },
          { title: 'Replacement', cell: replacement, alignsRight: true, isUntitled: true },
        ]}
      />
    </Section>
  );
}

import type { Agent } from '@muster/contracts';
import type { ReactNode } from 'react';
import { classes } from '../ui/classes';
import { AgentLink } from './agent-link';
import { Doing, type Presence, Pulse } from './presence';

/** A line from the boss on the left. It runs on to the next report, and turns to this one's card. */
const BRANCH =
  'relative pl-4 before:absolute before:-top-3 before:bottom-0 before:left-0 before:border-l before:border-line-strong after:absolute after:top-11 after:left-0 after:w-4 after:border-t after:border-line-strong last:before:h-14 lg:pl-6 lg:after:w-6 lg:first:before:top-11 lg:only:before:hidden';
const STEM =
  'lg:after:absolute lg:after:top-[calc(2.75rem-1px)] lg:after:left-full lg:after:w-6 lg:after:border-t lg:after:border-line-strong';

interface Props {
  agents: Agent[];
  presenceOf: (agent: Agent) => Presence;
}

export function OrgChart({ agents, presenceOf }: Props): ReactNode {
  const shown = new Set(agents.map(({ id }) => id));
  const reportsOf = (bossId?: string): Agent[] =>
    agents.filter(({ reportsTo }) => (reportsTo && shown.has(reportsTo) ? reportsTo : undefined) === bossId);

  const branch = (agent: Agent, isReport: boolean): ReactNode => {
    const reports = reportsOf(agent.id);
    const presence = presenceOf(agent);
    return (
      <li
        key={agent.id}
        className={classes('flex flex-col gap-3 lg:flex-row lg:items-start lg:gap-6', isReport && BRANCH)}
      >
        <div
          className={classes(
            'relative flex h-22 max-w-80 min-w-52 shrink-0 flex-col justify-center rounded-lg border bg-raised px-3 shadow-xs hover:border-line-strong lg:w-64',
            reports.length > 0 && STEM,
          )}
        >
          <div className="flex items-center justify-between gap-2">
            <AgentLink agent={agent} className="truncate font-semibold after:absolute after:inset-0" />
            <Pulse {...presence} />
          </div>
          <p className="truncate text-muted">
            {[agent.role, agent.scope].filter(Boolean).join(' · ') || agent.id}
          </p>
          <div className="text-xs">
            <Doing {...presence} />
          </div>
        </div>
        {reports.length > 0 && (
          <ul aria-label={`Reports to ${agent.name}`} className="flex flex-col gap-3 max-lg:ml-4">
            {reports.map((report) => branch(report, true))}
          </ul>
        )}
      </li>
    );
  };
  return (
    <ul aria-label="Org chart" className="flex flex-col gap-5 overflow-x-auto p-0.5">
      {reportsOf().map((agent) => branch(agent, false))}
    </ul>
  );
}

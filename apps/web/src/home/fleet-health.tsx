import type { FleetStatus, Runner } from '@muster/contracts';
import type { ReactNode } from 'react';
import { useAll, useApi } from '../api/queries';
import { plural } from '../ui/numbers';
import { Card, Section } from '../ui/page';
import { Loaded, Notice } from '../ui/states';
import { Meter } from '../ui/status';
import type { Tone } from '../ui/tones';

interface FigureProps {
  label: string;
  value: number;
  of: number;
  note: string;
  tone?: Tone;
}

function Figure({ label, value, of, note, tone }: FigureProps): ReactNode {
  return (
    <Card className="flex flex-col gap-2 p-4">
      <p className="text-muted">{label}</p>
      <p className="text-muted tabular-nums">
        <span className="text-2xl leading-none font-semibold text-ink">{value}</span> of {of}
      </p>
      <Meter label={label} value={value} max={of} tone={tone} />
      <p className="text-xs text-muted">{note}</p>
    </Card>
  );
}

function listed(counts: Record<string, number>, otherwise: string): string {
  return (
    Object.entries(counts)
      .flatMap(([word, count]) => (count > 0 ? `${count} ${word}` : []))
      .join(' · ') || otherwise
  );
}

function AgentFigures({ status }: { status: FleetStatus }): ReactNode {
  const {
    total_agents: total,
    unhealthy_agents: unhealthy,
    agents_offline: offline,
    agents_error: failing,
  } = status;
  const none = 'No agent is defined';
  return (
    <>
      <Figure
        label="Agents at work"
        value={status.agents_busy + status.agents_running}
        of={total}
        note={
          total ? listed({ idle: status.agents_idle, stopped: status.agents_stopped }, 'None is idle') : none
        }
      />
      <Figure
        label="Agents healthy"
        value={total - unhealthy}
        of={total}
        tone={unhealthy ? 'warn' : 'good'}
        note={total ? listed({ offline, 'in error': failing }, 'All is well') : none}
      />
    </>
  );
}

function RunnerFigures({ runners }: { runners: Runner[] }): ReactNode {
  const online = runners.filter(({ status }) => status !== 'offline');
  const slots = online.reduce((sum, runner) => sum + runner.slots, 0);
  const used = online.reduce((sum, runner) => sum + Math.min(runner.slots, runner.activeRuns), 0);
  const machines = new Set(online.map(({ hostname }) => hostname)).size;
  return (
    <>
      <Figure
        label="Slots in use"
        value={used}
        of={slots}
        note={slots ? `${Math.round((100 * used) / slots)}% utilisation` : 'Nothing can run'}
      />
      <Figure
        label="Runners online"
        value={online.length}
        of={runners.length}
        tone={online.length < runners.length ? 'warn' : 'good'}
        note={machines ? `On ${plural(machines, 'machine')}` : 'Start one with “muster runner”'}
      />
    </>
  );
}

export function FleetHealth({ projectId }: { projectId?: string }): ReactNode {
  const fleet = useApi('getFleet', { projectId, limit: 0 });
  const runners = useAll('listRunners', {});
  return (
    <Section title="Fleet">
      {fleet.data?.warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
      <Loaded query={fleet}>
        {({ fleet_status: status }) => (
          <div className="grid grid-cols-2 gap-3 lg:grid-cols-4">
            <AgentFigures status={status} />
            {runners.data && <RunnerFigures runners={runners.data} />}
          </div>
        )}
      </Loaded>
    </Section>
  );
}

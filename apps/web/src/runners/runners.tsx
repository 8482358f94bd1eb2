import { Pause, Play, Plus, Server } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAll, useApi } from '../api/queries';
import { useSearchParam } from '../api/url';
import { ActionButton } from '../ui/action-button';
import { Button } from '../ui/button';
import { Page, Section } from '../ui/page';
import { Empty, Loaded } from '../ui/states';
import { Status } from '../ui/status';
import { AddRunner } from './add-runner';
import { Holds } from './holds';
import { PendingRuns } from './pending-runs';
import { RunnerCard } from './runner-card';

const STATUS_ORDER = ['online', 'draining', 'offline'];

function Fleet(): ReactNode {
  const query = useAll('listRunners', {});
  const running = useAll('searchRuns', { status: 'running' }).data ?? [];
  const empty = (
    <Empty icon={Server} title="No runner has joined" command="muster runner --slots 4">
      Runners carry out commands and agents' work. Start one on the stack's machine, or add another machine.
    </Empty>
  );
  return (
    <Loaded query={query} empty={empty}>
      {(runners) => {
        const live = runners.filter(({ status }) => status !== 'offline');
        const total = (field: 'slots' | 'activeRuns'): number =>
          live.reduce((sum, runner) => sum + runner[field], 0);
        return (
          <Section
            title="Fleet"
            aside={
              <span className="text-muted">
                {live.length} online, with {total('activeRuns')} of {total('slots')} slots in use
              </span>
            }
          >
            {runners
              .toSorted((one, other) => STATUS_ORDER.indexOf(one.status) - STATUS_ORDER.indexOf(other.status))
              .map((runner) => (
                <RunnerCard
                  key={runner.id}
                  runner={runner}
                  runs={running.filter(({ runnerId }) => runnerId === runner.id)}
                />
              ))}
          </Section>
        );
      }}
    </Loaded>
  );
}

export function Runners(): ReactNode {
  const [isAdding, setAdding] = useSearchParam('new');
  const isPaused = useApi('getFleetHold', {}).data?.paused;
  const actions = (
    <>
      {isPaused ? (
        <ActionButton key="resume" operation="resumeFleet" input={{}} icon={Play} done="The fleet goes on.">
          Resume fleet
        </ActionButton>
      ) : (
        <ActionButton
          key="pause"
          operation="pauseFleet"
          input={{}}
          icon={Pause}
          confirm={{
            title: 'Pause the whole fleet?',
            text: 'Every run of every project freezes where it stands, and none starts until you resume.',
            verb: 'Pause',
          }}
        >
          Pause fleet
        </ActionButton>
      )}
      <Button look="primary" icon={Plus} onClick={() => setAdding('runner')}>
        Add runner
      </Button>
    </>
  );
  return (
    <Page title="Runners" badge={isPaused && <Status status="paused" />} actions={actions}>
      <Holds />
      <Fleet />
      <PendingRuns />
      {isAdding && <AddRunner onClose={() => setAdding(undefined)} />}
    </Page>
  );
}

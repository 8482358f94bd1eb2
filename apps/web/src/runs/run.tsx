import { isRunFinished, type Run } from '@muster/contracts';
import { useNavigate, useParams } from '@tanstack/react-router';
import { Info, Square } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useApi } from '../api/queries';
import { useSearchParam } from '../api/url';
import { ActionButton } from '../ui/action-button';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Page } from '../ui/page';
import { Loaded } from '../ui/states';
import { Status } from '../ui/status';
import { RunComposer } from './run-composer';
import { RunDetails } from './run-details';
import { RunStanding } from './run-standing';
import { Transcript } from './transcript/transcript';
import { useTranscript } from './transcript/use-transcript';

function RunBody({ run, onReadFromStart }: { run: Run; onReadFromStart: () => void }): ReactNode {
  const [reading, reader] = useTranscript(run);
  const [from] = useSearchParam('from');
  const [panel, showPanel] = useSearchParam('panel');
  const details = <RunDetails run={run} usageSoFar={reading.usage} />;
  return (
    <div className="flex min-h-0 flex-1">
      <div className="flex min-w-0 flex-1 flex-col">
        <Transcript
          {...{ reading, reader, onReadFromStart }}
          isFromStart={from === 'start'}
          tools={
            <Button icon={Info} label="Details" className="xl:hidden" onClick={() => showPanel('details')} />
          }
        >
          <RunStanding run={run} isBlank={reading.rows.length === 0} />
        </Transcript>
        {run.kind === 'prompt' && <RunComposer run={run} />}
      </div>
      <aside aria-label="Details" className="w-76 shrink-0 overflow-y-auto border-l p-4 max-xl:hidden">
        {details}
      </aside>
      {panel === 'details' && (
        <Dialog title="Details" place="right" onClose={() => showPanel(undefined)}>
          {details}
        </Dialog>
      )}
    </div>
  );
}

function StopButton({ run: { projectId, id, taskId, cancelRequested } }: { run: Run }): ReactNode {
  const text = `Its processes are killed, and its sub-agents stop too.${taskId ? ' This attempt at its task ends.' : ''}`;
  return (
    <ActionButton
      operation="cancelRun"
      input={{ projectId, runId: id }}
      icon={Square}
      disabled={cancelRequested}
      confirm={{ title: 'Stop this run?', text, verb: 'Stop the run' }}
    >
      Stop
    </ActionButton>
  );
}

export function RunView(): ReactNode {
  const { projectId, runId } = useParams({ from: '/projects/$projectId/runs/$runId' });
  const query = useApi('getRun', { projectId, runId });
  const navigate = useNavigate();
  const [readings, setReadings] = useState(0);
  const readFromStart = (): void =>
    void navigate({ to: '.', search: { from: 'start' }, replace: true }).then(() =>
      setReadings(readings + 1),
    );
  const run = query.data;
  return (
    <Page
      fills
      title={run?.title ?? 'Run'}
      trail={[{ label: 'Runs', link: { to: '/runs' } }]}
      badge={run && <Status status={run.status} />}
      actions={run && !isRunFinished(run.status) && <StopButton run={run} />}
    >
      <Loaded query={query}>
        {(loaded) => <RunBody key={readings} run={loaded} onReadFromStart={readFromStart} />}
      </Loaded>
    </Page>
  );
}

import { conditionOf, type Output } from '@muster/contracts';
import { Link } from '@tanstack/react-router';
import { Plus, Zap } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useAll } from '../api/queries';
import { useProjectId, useSearchParam } from '../api/url';
import { workInWords } from '../schedules/work';
import { FormButton } from '../ui/form-dialog';
import { Page } from '../ui/page';
import { SecretDialog } from '../ui/secret-dialog';
import { Empty, Loaded } from '../ui/states';
import { ROW_LINK, Table } from '../ui/table';
import { When } from '../ui/time';
import { TriggerForm } from './trigger-form';
import { TriggerPanel, TriggerStatus } from './trigger-panel';
import { usePolling } from './use-polling';

export function Triggers(): ReactNode {
  const projectId = useProjectId();
  const query = useAll('listTriggers', { projectId });
  usePolling(query);
  const [isNew, setNew] = useSearchParam('new');
  const [openName, open] = useSearchParam('trigger');
  const [made, setMade] = useState<Output<'createTrigger'>>();
  const opened = query.data?.find(({ name }) => name === openName);
  const add = (
    <FormButton operation="createTrigger" look="primary" icon={Plus} onClick={() => setNew('trigger')}>
      New trigger
    </FormButton>
  );
  const empty = (
    <Empty icon={Zap} title="No triggers yet" action={add}>
      A trigger starts a prompt, a command or a plan when something happens: a push on GitHub, a new document,
      a failed plan.
    </Empty>
  );
  return (
    <Page title="Triggers" actions={query.data?.length !== 0 && add}>
      <Loaded query={query} empty={empty}>
        {(triggers) => (
          <Table
            label="Triggers"
            rows={triggers}
            keyOf={({ id }) => id}
            columns={[
              {
                title: 'Trigger',
                grows: true,
                cell: (trigger) => (
                  <>
                    <Link to="." search={{ trigger: trigger.name }} className={ROW_LINK}>
                      {trigger.name}
                    </Link>
                    <p className="truncate text-xs text-muted">{workInWords(trigger)}</p>
                  </>
                ),
              },
              {
                title: 'Fires on',
                isDetail: true,
                cell: (trigger) => <p className="max-w-96 truncate">{conditionOf(trigger)}</p>,
              },
              {
                title: 'Last fired',
                isDetail: true,
                cell: ({ lastFiredAt }) => (lastFiredAt ? <When at={lastFiredAt} /> : 'Never'),
              },
              { title: 'Status', cell: (trigger) => <TriggerStatus trigger={trigger} /> },
            ]}
          />
        )}
      </Loaded>
      {isNew && (
        <TriggerForm
          projectId={projectId}
          onClose={() => setNew(undefined)}
          onDone={(trigger) => {
            setNew(undefined);
            setMade(trigger);
          }}
        />
      )}
      {opened && <TriggerPanel trigger={opened} onSecret={setMade} onClose={() => open(undefined)} />}
      {made?.secret && (
        <SecretDialog
          title={`Give these to the sender of ${made.name}`}
          values={{ URL: location.origin + made.path, Secret: made.secret }}
          onClose={() => setMade(undefined)}
        />
      )}
    </Page>
  );
}

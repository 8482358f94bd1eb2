import type { Output } from '@muster/contracts';
import { Link } from '@tanstack/react-router';
import { Plus, Webhook } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useAll } from '../api/queries';
import { useSearchParam } from '../api/url';
import { FormButton } from '../ui/form-dialog';
import { SecretDialog } from '../ui/secret-dialog';
import { Empty, Loaded } from '../ui/states';
import { Status } from '../ui/status';
import { ROW_LINK, Table } from '../ui/table';
import { Named } from './cells';
import { SettingsPage } from './settings-page';
import { WebhookForm } from './webhook-form';
import { WebhookPanel } from './webhook-panel';

export function Webhooks(): ReactNode {
  const query = useAll('listWebhooks', {});
  const [isNew, setNew] = useSearchParam('new');
  const [openName, open] = useSearchParam('webhook');
  const [made, setMade] = useState<Output<'createWebhook'>>();
  const opened = query.data?.find(({ name }) => name === openName);
  const add = (
    <FormButton operation="createWebhook" look="primary" icon={Plus} onClick={() => setNew('webhook')}>
      New webhook
    </FormButton>
  );
  const empty = (
    <Empty icon={Webhook} title="No webhooks yet" action={add}>
      A webhook sends notifications to Slack, or to any URL, so that you hear when something needs you.
    </Empty>
  );
  return (
    <SettingsPage title="Webhooks" actions={query.data?.length !== 0 && add}>
      <Loaded query={query} empty={empty}>
        {(webhooks) => (
          <Table
            label="Webhooks"
            rows={webhooks}
            keyOf={({ id }) => id}
            columns={[
              {
                title: 'Webhook',
                grows: true,
                cell: ({ name, target }) => (
                  <Named
                    name={
                      <Link to="." search={{ webhook: name }} className={ROW_LINK}>
                        {name}
                      </Link>
                    }
                  >
                    {target}
                  </Named>
                ),
              },
              { title: 'Project', isDetail: true, cell: ({ projectId }) => projectId ?? 'All' },
              { title: 'Status', cell: ({ enabled }) => <Status status={enabled ? 'active' : 'paused'} /> },
            ]}
          />
        )}
      </Loaded>
      {isNew && (
        <WebhookForm
          onClose={() => setNew(undefined)}
          onDone={(webhook) => {
            setNew(undefined);
            setMade(webhook);
          }}
        />
      )}
      {opened && <WebhookPanel webhook={opened} onClose={() => open(undefined)} />}
      {made?.secret && (
        <SecretDialog
          title={`${made.name} signs its deliveries with this`}
          values={{ Secret: made.secret }}
          onClose={() => setMade(undefined)}
        />
      )}
    </SettingsPage>
  );
}

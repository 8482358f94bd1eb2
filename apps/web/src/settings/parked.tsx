import type { ParkedMessage } from '@muster/contracts';
import { CircleParking } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '../api/queries';
import { ActionButton } from '../ui/action-button';
import { Empty, Loaded } from '../ui/states';
import { Table } from '../ui/table';
import { When } from '../ui/time';
import { actionsColumn } from './cells';
import { SettingsPage } from './settings-page';

export function Parked(): ReactNode {
  const query = useApi('listParkedMessages', {});
  const empty = (
    <Empty icon={CircleParking} title="No message is parked">
      An event that a service keeps failing to apply is set aside here, so that you can mend the cause and
      retry it.
    </Empty>
  );
  return (
    <SettingsPage title="Parked messages">
      <Loaded query={{ ...query, data: query.data?.items }} empty={empty}>
        {(messages) => (
          <Table
            label="Parked messages"
            rows={messages}
            keyOf={({ service, id }) => `${service}/${id}`}
            columns={[
              {
                title: 'Event',
                grows: true,
                cell: ({ type, service, error }) => (
                  <div className="whitespace-normal wrap-anywhere">
                    <span className="font-medium">{type}</span>{' '}
                    <span className="text-muted">in the {service}</span>
                    <p className="text-xs text-bad">{error}</p>
                  </div>
                ),
              },
              { title: 'Parked', isDetail: true, cell: ({ parkedAt }) => <When at={parkedAt} /> },
              actionsColumn<ParkedMessage>(({ service, id }) => (
                <ActionButton
                  operation="retryParkedMessage"
                  input={{ service, messageId: id }}
                  done="It is being applied again."
                >
                  Retry
                </ActionButton>
              )),
            ]}
          />
        )}
      </Loaded>
    </SettingsPage>
  );
}

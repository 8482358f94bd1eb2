import type { Credential, CredentialType } from '@muster/contracts';
import { KeyRound, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useAll } from '../api/queries';
import { useSearchParam } from '../api/url';
import { ActionButton } from '../ui/action-button';
import { Field, Input, Select, Textarea } from '../ui/form';
import { FieldRow, FormButton, FormDialog } from '../ui/form-dialog';
import { Empty, Loaded } from '../ui/states';
import { Table } from '../ui/table';
import { When } from '../ui/time';
import { actionsColumn, Named } from './cells';
import { SettingsPage } from './settings-page';

const KINDS: Record<CredentialType, string> = { token: 'Access token', ssh: 'SSH key' };

function NewCredential({ onClose }: { onClose: () => void }): ReactNode {
  const [type, setType] = useState<CredentialType>('token');
  return (
    <FormDialog
      operation="createCredential"
      title="Add a credential"
      description="It is stored encrypted, used only for its host, and never shown again."
      verb="Add"
      done="Stored."
      onClose={onClose}
      inputOf={(read) => ({
        type,
        name: read('name') ?? '',
        host: read('host') ?? '',
        secret: read('secret') ?? '',
      })}
    >
      <Field name="name" label="Name">
        <Input required />
      </Field>
      <FieldRow>
        <Field name="host" label="Host">
          <Input required placeholder="gitlab.com" />
        </Field>
        <Field name="type" label="Kind">
          <Select value={type} onChange={({ target }) => setType(target.value as CredentialType)}>
            <option value="token">{KINDS.token}</option>
            <option value="ssh">{KINDS.ssh}</option>
          </Select>
        </Field>
      </FieldRow>
      <Field name="secret" label={type === 'ssh' ? 'Private key, without a passphrase' : 'Token'}>
        {type === 'ssh' ? (
          <Textarea required spellCheck={false} autoComplete="off" className="[-webkit-text-security:disc]" />
        ) : (
          <Input required type="password" autoComplete="new-password" />
        )}
      </Field>
    </FormDialog>
  );
}

export function Credentials(): ReactNode {
  const query = useAll('listCredentials', {});
  const [isNew, setNew] = useSearchParam('new');
  const add = (
    <FormButton operation="createCredential" look="primary" icon={Plus} onClick={() => setNew('credential')}>
      Add credential
    </FormButton>
  );
  const empty = (
    <Empty icon={KeyRound} title="No credentials yet" action={add}>
      A token or an SSH key lets runners fetch from and push to a private repository.
    </Empty>
  );
  return (
    <SettingsPage title="Credentials" actions={query.data?.length !== 0 && add}>
      <Loaded query={query} empty={empty}>
        {(credentials) => (
          <Table
            label="Credentials"
            rows={credentials}
            keyOf={({ id }) => id}
            columns={[
              {
                title: 'Credential',
                grows: true,
                cell: ({ name, type, host }) => (
                  <Named name={name}>
                    {KINDS[type]} for {host}
                  </Named>
                ),
              },
              { title: 'Added', isDetail: true, cell: ({ createdAt }) => <When at={createdAt} /> },
              {
                title: 'Last used',
                isDetail: true,
                cell: ({ lastUsedAt }) => (lastUsedAt ? <When at={lastUsedAt} /> : 'Never'),
              },
              actionsColumn<Credential>(({ id, name }) => (
                <ActionButton
                  operation="removeCredential"
                  input={{ credentialId: id }}
                  look="quiet"
                  icon={Trash2}
                  label={`Remove ${name}`}
                  done="Removed."
                  confirm={{
                    title: `Remove ${name}?`,
                    text: 'A run that has borrowed it keeps it until it ends.',
                    verb: 'Remove',
                  }}
                />
              )),
            ]}
          />
        )}
      </Loaded>
      {isNew && <NewCredential onClose={() => setNew(undefined)} />}
    </SettingsPage>
  );
}

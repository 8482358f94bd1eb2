import { type Output, ROLES, type Token } from '@muster/contracts';
import { KeySquare, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useAll, useApi } from '../api/queries';
import { useSearchParam } from '../api/url';
import { ActionButton } from '../ui/action-button';
import { FormButton } from '../ui/form-dialog';
import { SecretDialog } from '../ui/secret-dialog';
import { Empty, Loaded } from '../ui/states';
import { sentenceCase, Status } from '../ui/status';
import { Table } from '../ui/table';
import { When } from '../ui/time';
import { actionsColumn, Named } from './cells';
import { SettingsPage } from './settings-page';
import { TokenForm } from './token-form';

function Revoke({ token: { name, status, createdBy } }: { token: Token }): ReactNode {
  const isOwn = useApi('getCaller', {}).data?.name === name;
  if (status !== 'active') return <Status status={status} />;
  if (createdBy === null) return <span className="text-muted">A setting of the stack</span>;
  const text = `Whatever uses it is cut off at once, for good.${isOwn ? ' You are signed in with it.' : ''}`;
  return (
    <ActionButton
      operation="revokeToken"
      input={{ name }}
      label={`Revoke ${name}`}
      done="Revoked."
      confirm={{ title: `Revoke ${name}?`, text, verb: 'Revoke' }}
    >
      Revoke
    </ActionButton>
  );
}

export function Tokens(): ReactNode {
  const query = useAll('listTokens', {});
  const [newRole, setNewRole] = useSearchParam('new');
  const [made, setMade] = useState<Output<'createToken'>>();
  const add = (
    <FormButton operation="createToken" look="primary" icon={Plus} onClick={() => setNewRole('viewer')}>
      New token
    </FormButton>
  );
  const empty = (
    <Empty icon={KeySquare} title="No tokens yet" action={add}>
      Give each person, script and runner a token of its own, so that you can revoke one and keep the rest.
    </Empty>
  );
  return (
    <SettingsPage title="Tokens" actions={query.data?.length !== 0 && add}>
      <Loaded query={query} empty={empty}>
        {(tokens) => (
          <Table
            label="Tokens"
            rows={tokens.toSorted(
              (one, other) => Number(other.status === 'active') - Number(one.status === 'active'),
            )}
            keyOf={({ name }) => name}
            columns={[
              {
                title: 'Token',
                grows: true,
                cell: ({ name, role, projects }) => (
                  <Named name={name}>
                    {sentenceCase(role)} in {projects?.join(', ') ?? 'all projects'}
                  </Named>
                ),
              },
              { title: 'Made by', isDetail: true, cell: ({ createdBy }) => createdBy },
              {
                title: 'Last used',
                isDetail: true,
                cell: ({ lastUsedAt }) => (lastUsedAt ? <When at={lastUsedAt} /> : 'Never'),
              },
              {
                title: 'Expires',
                isDetail: true,
                cell: ({ expiresAt, revokedAt }) =>
                  !revokedAt && (expiresAt ? <When at={expiresAt} /> : 'Never'),
              },
              actionsColumn<Token>((token) => <Revoke token={token} />),
            ]}
          />
        )}
      </Loaded>
      {newRole && (
        <TokenForm
          firstRole={ROLES.find((role) => role === newRole) ?? 'viewer'}
          onClose={() => setNewRole(undefined)}
          onDone={(token) => {
            setNewRole(undefined);
            setMade(token);
          }}
        />
      )}
      {made && (
        <SecretDialog
          title={`The token ${made.name}`}
          values={{
            Secret: made.token,
            'Paste it when this asks': `muster ${made.role === 'runner' ? 'join' : 'login'} ${location.origin}`,
          }}
          onClose={() => setMade(undefined)}
        />
      )}
    </SettingsPage>
  );
}

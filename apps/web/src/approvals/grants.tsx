import { AGENT_OPERATIONS, type Grant, visibleLine } from '@muster/contracts';
import { KeyRound, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAll } from '../api/queries';
import { useSearchParam } from '../api/url';
import { ActionButton } from '../ui/action-button';
import { AgentSelect } from '../ui/agent-select';
import { Checkbox, Field, Input, Select } from '../ui/form';
import { FieldRow, FormButton, FormDialog } from '../ui/form-dialog';
import { Section } from '../ui/page';
import { Empty, Loaded } from '../ui/states';
import { sentenceCase } from '../ui/status';
import { Table } from '../ui/table';
import { When } from '../ui/time';

function Terms({ grant }: { grant: Grant }): ReactNode {
  const { operations, scope, exact, permanent, agentId, fromAgentId } = grant;
  return (
    <div className="whitespace-normal wrap-anywhere">
      <span className="font-medium">{operations.map(sentenceCase).join(', ')}:</span> {exact && 'exactly '}
      {scope === null ? 'any' : <code className="text-xs whitespace-pre-wrap">{visibleLine(scope)}</code>}
      <p className="text-xs text-muted">
        For {agentId ?? 'every agent'}
        {fromAgentId && fromAgentId !== agentId && ` when ${fromAgentId} asks`},{' '}
        {permanent ? 'until revoked' : 'once'}
      </p>
    </div>
  );
}

function NewGrant({ projectId, onClose }: { projectId: string; onClose: () => void }): ReactNode {
  return (
    <FormDialog
      operation="createGrant"
      title="New grant"
      verb="Grant"
      done="Granted."
      onClose={onClose}
      inputOf={(read) => ({
        projectId,
        operations: AGENT_OPERATIONS.filter((name) => name === read('operations')),
        agentId: read('agentId'),
        scope: read('scope'),
        permanent: Boolean(read('permanent')),
      })}
    >
      <FieldRow>
        <Field name="agentId" label="For">
          <AgentSelect projectId={projectId} none="Every agent" />
        </Field>
        <Field name="operations" label="Allows">
          <Select>
            {AGENT_OPERATIONS.map((name) => (
              <option key={name} value={name}>
                {sentenceCase(name)}
              </option>
            ))}
          </Select>
        </Field>
      </FieldRow>
      <Field
        name="scope"
        label="Scope"
        hint="A command's first words, a folder or glob, or an agent's id. Empty covers anything."
      >
        <Input className="font-mono" placeholder="npm test" />
      </Field>
      <Checkbox name="permanent">Until revoked, and not only once</Checkbox>
    </FormDialog>
  );
}

function ProjectGrants({ projectId }: { projectId: string }): ReactNode {
  const query = useAll('listGrants', { projectId });
  const [isNew, setNew] = useSearchParam('new');
  const add = (
    <FormButton operation="createGrant" icon={Plus} onClick={() => setNew('grant')}>
      New grant
    </FormButton>
  );
  return (
    <>
      <Loaded query={query} empty={<NoGrants action={add} />}>
        {(grants) => (
          <Section title="Allowed without asking" aside={add}>
            <Table
              label="Grants"
              rows={grants}
              keyOf={({ id }) => id}
              columns={[
                { title: 'Allows', grows: true, cell: (grant) => <Terms grant={grant} /> },
                { title: 'By', isDetail: true, cell: ({ grantedBy }) => grantedBy },
                { title: 'Granted', isDetail: true, cell: ({ grantedAt }) => <When at={grantedAt} /> },
                {
                  title: 'Actions',
                  isUntitled: true,
                  alignsRight: true,
                  cell: ({ id }) => (
                    <ActionButton
                      operation="revokeGrant"
                      input={{ projectId, grantId: id }}
                      done="Revoked."
                      confirm={{
                        title: 'Revoke this grant?',
                        text: 'Agents must ask for it again.',
                        verb: 'Revoke',
                      }}
                    >
                      Revoke
                    </ActionButton>
                  ),
                },
              ]}
            />
          </Section>
        )}
      </Loaded>
      {isNew && <NewGrant projectId={projectId} onClose={() => setNew(undefined)} />}
    </>
  );
}

function NoGrants({ action }: { action?: ReactNode }): ReactNode {
  return (
    <Empty
      icon={KeyRound}
      title="No standing grants"
      action={action}
      command={'muster grants add run-command --scope "npm test" --permanent'}
    >
      A grant lets agents do something without asking. Approving a request “from now on” makes one.
    </Empty>
  );
}

export function Grants({ projectId }: { projectId: string | undefined }): ReactNode {
  return projectId ? <ProjectGrants projectId={projectId} /> : <NoGrants />;
}

import type { McpServerSummary } from '@muster/contracts';
import { Pencil, Plug, Plus, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAll } from '../api/queries';
import { useSearchParam } from '../api/url';
import { ActionButton } from '../ui/action-button';
import { FormButton } from '../ui/form-dialog';
import { useProjectChoice } from '../ui/project-choice';
import { Empty, Loaded } from '../ui/states';
import { Table } from '../ui/table';
import { When } from '../ui/time';
import { actionsColumn, Named } from './cells';
import { McpServerForm } from './mcp-server-form';
import { SettingsPage } from './settings-page';

export function McpServers(): ReactNode {
  const [projectId, choice] = useProjectChoice();
  const projects = useAll('listProjects', {});
  const query = useAll('listMcpServers', projectId ? { projectId } : undefined);
  const [isNew, setNew] = useSearchParam('new');
  const [replacedName, replace] = useSearchParam('edit');
  const servers = query.data ?? [];
  const replaced = servers.find(({ name }) => name === replacedName);
  const add = projectId && (
    <FormButton operation="applyManifest" look="primary" icon={Plus} onClick={() => setNew('server')}>
      Add server
    </FormButton>
  );
  const empty = (
    <Empty icon={Plug} title="No MCP servers yet" action={add} command="muster apply .mcp.json">
      An MCP server gives a project's agents more tools. An agent uses those that it names.
    </Empty>
  );
  if (!projectId)
    return (
      <SettingsPage title="MCP servers">
        <Loaded query={projects}>{() => empty}</Loaded>
      </SettingsPage>
    );
  const actions = (
    <>
      {choice}
      {servers.length > 0 && add}
    </>
  );
  return (
    <SettingsPage title="MCP servers" actions={actions}>
      <Loaded query={query} empty={empty}>
        {() => (
          <Table
            label="MCP servers"
            rows={servers}
            keyOf={({ name }) => name}
            columns={[
              {
                title: 'Server',
                grows: true,
                cell: ({ name, target }) => <Named name={name}>{target}</Named>,
              },
              { title: 'Transport', isDetail: true, cell: ({ type }) => type },
              { title: 'Changed', isDetail: true, cell: ({ updatedAt }) => <When at={updatedAt} /> },
              actionsColumn<McpServerSummary>(({ name }) => (
                <>
                  <FormButton
                    operation="applyManifest"
                    look="quiet"
                    icon={Pencil}
                    label={`Replace ${name}`}
                    onClick={() => replace(name)}
                  />
                  <ActionButton
                    operation="removeMcpServer"
                    input={{ projectId, name }}
                    look="quiet"
                    icon={Trash2}
                    label={`Remove ${name}`}
                    done="Removed."
                    confirm={{ title: `Remove ${name}?`, text: 'Runs under way keep it.', verb: 'Remove' }}
                  />
                </>
              )),
            ]}
          />
        )}
      </Loaded>
      {isNew && <McpServerForm projectId={projectId} servers={servers} onClose={() => setNew(undefined)} />}
      {replaced && (
        <McpServerForm
          projectId={projectId}
          servers={servers}
          replaced={replaced}
          onClose={() => replace(undefined)}
        />
      )}
    </SettingsPage>
  );
}

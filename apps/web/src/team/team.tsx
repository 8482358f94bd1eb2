import type { Agent } from '@muster/contracts';
import { Plus, Users } from 'lucide-react';
import type { ReactNode } from 'react';
import { useIsAllowed } from '../api/actions';
import { useAll } from '../api/queries';
import { useProjectId, useSearchParam } from '../api/url';
import { Button } from '../ui/button';
import { Checkbox } from '../ui/form';
import { Page } from '../ui/page';
import { Empty, Loaded } from '../ui/states';
import { ROW_LINK, Table } from '../ui/table';
import { useTabs } from '../ui/tabs';
import { AgentEditor } from './agent-editor';
import { AgentLink } from './agent-link';
import { Judges, judgeWithId } from './judges';
import { OrgChart } from './org-chart';
import { Doing, Pulse, usePresence } from './presence';

export function Team(): ReactNode {
  const projectId = useProjectId();
  const [view, tabs] = useTabs('view', { chart: 'Org chart', list: 'List' });
  const [showsInternal, setShowsInternal] = useSearchParam('internal');
  const [added, setAdded] = useSearchParam('new');
  const team = useAll('listAgents', { projectId, ...(showsInternal && { visibility: 'all' }) });
  const presenceOf = usePresence(projectId);
  const add = (
    <Button
      look="primary"
      icon={Plus}
      disabled={!useIsAllowed('createAgent')}
      onClick={() => setAdded('agent')}
    >
      New agent
    </Button>
  );
  const toolbar = (
    <>
      <div className="flex-1">{tabs}</div>
      <Checkbox
        checked={Boolean(showsInternal)}
        onChange={({ target }) => setShowsInternal(target.checked ? 'shown' : undefined)}
      >
        Internal agents and judges
      </Checkbox>
    </>
  );
  const empty = (
    <Empty
      icon={Users}
      title="No agents yet"
      action={add}
      command={`muster team add lead --role "Tech lead" --project ${projectId}`}
    >
      An agent has a role, a model and permissions. It takes tasks and messages, and may report to another.
    </Empty>
  );
  const list = (agents: Agent[]): ReactNode => (
    <Table
      label="Agents"
      rows={agents}
      keyOf={({ id }) => id}
      columns={[
        {
          title: 'Agent',
          cell: (agent) => (
            <AgentLink agent={agent} className={`${ROW_LINK} block max-w-48 truncate max-sm:max-w-24`} />
          ),
        },
        { title: 'Status', cell: (agent) => <Pulse {...presenceOf(agent)} /> },
        { title: 'Now', cell: (agent) => <Doing {...presenceOf(agent)} />, grows: true },
        {
          title: 'Role',
          cell: ({ role }) => <div className="max-w-48 truncate">{role}</div>,
          isDetail: true,
        },
        {
          title: 'Reports to',
          cell: ({ reportsTo }) => agents.find(({ id }) => id === reportsTo)?.name ?? reportsTo,
          isDetail: true,
        },
        {
          title: 'Runs on',
          cell: ({ model, profile, executor }) => model ?? profile ?? executor,
          isDetail: true,
        },
      ]}
    />
  );
  return (
    <Page title="Team" actions={add} toolbar={toolbar}>
      <Loaded query={team} empty={empty}>
        {(agents) => (view === 'chart' ? <OrgChart agents={agents} presenceOf={presenceOf} /> : list(agents))}
      </Loaded>
      {showsInternal && team.data && <Judges agents={team.data} onReplace={setAdded} />}
      {added && <AgentEditor fixedId={judgeWithId(added) && added} onClose={() => setAdded(undefined)} />}
    </Page>
  );
}

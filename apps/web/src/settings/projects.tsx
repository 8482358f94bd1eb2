import type { Project } from '@muster/contracts';
import { Link } from '@tanstack/react-router';
import { Archive, ArchiveRestore, FolderKanban, Pause, Pencil, Play, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAll } from '../api/queries';
import { useSearchParam } from '../api/url';
import { ActionButton } from '../ui/action-button';
import { FormButton } from '../ui/form-dialog';
import { Empty, Loaded } from '../ui/states';
import { Badge, Status } from '../ui/status';
import { Table } from '../ui/table';
import { actionsColumn, Named } from './cells';
import { ProjectForm } from './project-form';
import { SettingsPage } from './settings-page';

function Actions({
  project: { id: projectId, name, status },
  onEdit,
}: {
  project: Project;
  onEdit: () => void;
}): ReactNode {
  const change = { operation: 'updateProject', look: 'quiet' } as const;
  if (status === 'archived')
    return (
      <ActionButton
        {...change}
        input={{ projectId, status: 'active' }}
        icon={ArchiveRestore}
        label={`Restore ${name}`}
      />
    );
  const isPaused = status === 'paused';
  return (
    <>
      <FormButton {...change} icon={Pencil} label={`Edit ${name}`} onClick={onEdit} />
      <ActionButton
        {...change}
        input={{ projectId, status: isPaused ? 'active' : 'paused' }}
        icon={isPaused ? Play : Pause}
        label={`${isPaused ? 'Resume' : 'Pause'} ${name}`}
        done={isPaused ? `${name} goes on.` : `Nothing new starts in ${name}.`}
      />
      <ActionButton
        {...change}
        input={{ projectId, status: 'archived' }}
        icon={Archive}
        label={`Archive ${name}`}
        confirm={{
          title: `Archive ${name}?`,
          text: 'It becomes read-only until you restore it.',
          verb: 'Archive',
        }}
      />
    </>
  );
}

function Repository({ git }: { git: Project['gitConfig'] }): ReactNode {
  if (!git) return 'None';
  return (
    <span className="flex items-center gap-2">
      <span className="max-w-72 truncate" title={git.url}>
        {git.url}
      </span>
      {git.cloneStatus === 'error' && <Badge tone="bad">Not reached</Badge>}
    </span>
  );
}

export function Projects(): ReactNode {
  const query = useAll('listProjects', {});
  const [isNew, setNew] = useSearchParam('new');
  const [editedId, edit] = useSearchParam('edit');
  const edited = query.data?.find(({ id }) => id === editedId);
  const add = (
    <FormButton operation="createProject" look="primary" icon={Plus} onClick={() => setNew('project')}>
      New project
    </FormButton>
  );
  const empty = (
    <Empty icon={FolderKanban} title="No projects yet" action={add}>
      A project holds a team of agents, their tasks and what they know. Running a plan makes one too.
    </Empty>
  );
  return (
    <SettingsPage title="Projects" actions={query.data?.length !== 0 && add}>
      <Loaded query={query} empty={empty}>
        {(projects) => (
          <Table
            label="Projects"
            rows={projects}
            keyOf={({ id }) => id}
            columns={[
              {
                title: 'Project',
                grows: true,
                cell: ({ id, name, description, status }) => (
                  <Named
                    name={
                      <Link
                        to="/projects/$projectId/board"
                        params={{ projectId: id }}
                        className="hover:underline"
                      >
                        {name}
                      </Link>
                    }
                  >
                    {status !== 'active' && <span className="lg:hidden">{status} · </span>}
                    {description ? `${id} · ${description}` : id}
                  </Named>
                ),
              },
              {
                title: 'Repository',
                isDetail: true,
                cell: ({ gitConfig }) => <Repository git={gitConfig} />,
              },
              { title: 'Status', isDetail: true, cell: ({ status }) => <Status status={status} /> },
              actionsColumn<Project>((project) => (
                <Actions project={project} onEdit={() => edit(project.id)} />
              )),
            ]}
          />
        )}
      </Loaded>
      {isNew && <ProjectForm onClose={() => setNew(undefined)} />}
      {edited && <ProjectForm project={edited} onClose={() => edit(undefined)} />}
    </SettingsPage>
  );
}

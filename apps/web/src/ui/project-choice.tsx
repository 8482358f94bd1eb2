import type { ReactNode } from 'react';
import { useAll } from '../api/queries';
import { useSearchParam } from '../api/url';
import { useCurrentProject } from '../shell/places';
import { Select } from './form';

/** For a view of one project that has no path under it. Gives the project, and the control if there is a choice. */
export function useProjectChoice(): [string | undefined, ReactNode] {
  const [asked, choose] = useSearchParam('project');
  const current = useCurrentProject()?.id;
  const projects = useAll('listProjects', {}).data ?? [];
  const projectId = asked ?? current;
  const control = projects.length > 1 && (
    <Select
      aria-label="Project"
      className="max-w-48"
      value={projectId}
      onChange={({ target }) => choose(target.value)}
    >
      {projects.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </Select>
  );
  return [projectId, control];
}

import type { ReactNode } from 'react';
import { useAll } from '../api/queries';
import { useSearchParam } from '../api/url';
import { Select } from './form';

/** For a view of all projects. Gives the one that is chosen, if any, and the control, if there is a choice. */
export function useProjectFilter(): [string | undefined, ReactNode] {
  const [projectId, choose] = useSearchParam('project');
  const projects = useAll('listProjects', {}).data ?? [];
  const control = (projects.length > 1 || projectId) && (
    <Select
      aria-label="Project"
      className="max-w-48"
      value={projectId ?? ''}
      onChange={({ target }) => choose(target.value)}
    >
      <option value="">All projects</option>
      {projects.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </Select>
  );
  return [projectId, control];
}

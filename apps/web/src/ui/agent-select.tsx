import { type ReactNode, useState } from 'react';
import { useAll } from '../api/queries';
import { Select } from './form';

interface Props {
  projectId: string;
  initial?: string;
  /** The words for no agent. Without them, one must be chosen. */
  none?: string;
}

/** For a `Field`. It keeps its first value while the agents load, and if that one is hidden or gone. */
export function AgentSelect({ projectId, initial = '', none }: Props): ReactNode {
  const [chosen, choose] = useState(initial);
  const agents = useAll('listAgents', { projectId }).data ?? [];
  return (
    <Select required={!none} value={chosen} onChange={({ target }) => choose(target.value)}>
      <option value="">{none ?? 'Choose an agent'}</option>
      {initial && !agents.some(({ id }) => id === initial) && <option>{initial}</option>}
      {agents.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </Select>
  );
}

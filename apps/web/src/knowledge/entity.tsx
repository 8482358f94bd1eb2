import { type Entity, entityAddress, isLiveType } from '@muster/contracts';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useApi, usePages } from '../api/queries';
import { useProjectId } from '../api/url';
import { Dialog } from '../ui/dialog';
import { Card, Facts, Section } from '../ui/page';
import { Loaded, More } from '../ui/states';
import { Badge, sentenceCase } from '../ui/status';
import { When } from '../ui/time';

export const TYPE_NAMES: ReadonlyMap<string, string> = new Map([
  ['SpecTask', 'Task'],
  ['Session', 'Session'],
  ['SessionMessage', 'Message'],
]);

export function EntityLink({
  id,
  className,
  children,
}: {
  id: string;
  className: string;
  children: ReactNode;
}): ReactNode {
  return (
    <Link to="." search={(search: object) => ({ ...search, entity: id })} className={className}>
      {children}
    </Link>
  );
}

function wordsFor(value: unknown): string {
  if (Array.isArray(value)) return value.map(wordsFor).join(', ');
  return typeof value === 'string' ? value : value === null ? '' : JSON.stringify(value);
}

export function summaryOf(properties: Entity['properties']): string {
  return Object.entries(properties)
    .map(([name, value]) => `${name}: ${wordsFor(value)}`)
    .join(' · ');
}

/** The key of a task or a session says nothing, so its name is looked up. */
function OtherEnd({ id }: { id: string }): ReactNode {
  const projectId = useProjectId();
  const { type, key } = entityAddress(id);
  const name = useApi('getEntity', isLiveType(type) ? { projectId, type, key } : undefined).data?.name;
  return (
    <EntityLink id={id} className="link">
      {TYPE_NAMES.get(type) ?? type}: {name ?? key}
    </EntityLink>
  );
}

function Relationships({ id }: { id: string }): ReactNode {
  const relationships = usePages('listRelationships', { projectId: useProjectId(), entity: id, limit: 20 });
  const end = (other: string): ReactNode =>
    other === id ? <span className="text-muted">this</span> : <OtherEnd id={other} />;
  return (
    <Section title="Relationships">
      <Loaded query={relationships} empty={<p className="text-muted">It is related to nothing.</p>}>
        {(items) => (
          <Card className="divide-y">
            {items.map(({ from, type, to, properties }) => (
              <div key={`${from} ${type} ${to}`} className="px-4 py-2.5 wrap-anywhere">
                {end(from)} <Badge>{type.replaceAll('_', ' ')}</Badge> {end(to)}
                <p className="text-xs text-muted">{summaryOf(properties)}</p>
              </div>
            ))}
          </Card>
        )}
      </Loaded>
      <More query={relationships} />
    </Section>
  );
}

export function EntityPanel({ id, onClose }: { id: string; onClose: () => void }): ReactNode {
  const projectId = useProjectId();
  const entity = useApi('getEntity', { projectId, ...entityAddress(id) });
  const home = ({ type, key }: Entity): ReactNode => {
    if (type === 'SpecTask')
      return (
        <Link to="/projects/$projectId/tasks/$taskId" params={{ projectId, taskId: key }} className="link">
          Open the task
        </Link>
      );
    return isLiveType(type) ? (
      <Link
        to="/projects/$projectId/runs/$runId"
        params={{ projectId, runId: key.split('.')[0] ?? key }}
        className="link"
      >
        Open the run
      </Link>
    ) : (
      key
    );
  };
  return (
    <Dialog title={entity.data?.name ?? id} place="right" onClose={onClose}>
      <Loaded query={entity}>
        {(found) => (
          <>
            <Facts
              facts={{
                [TYPE_NAMES.get(found.type) ?? sentenceCase(found.type)]: home(found),
                Added: <When at={found.createdAt} />,
              }}
            />
            {Object.keys(found.properties).length > 0 && (
              <Section title="Properties">
                <Card className="p-4 whitespace-pre-wrap">
                  <Facts
                    facts={Object.fromEntries(
                      Object.entries(found.properties).map(([name, value]) => [name, wordsFor(value)]),
                    )}
                  />
                </Card>
              </Section>
            )}
            <Relationships id={found.id} />
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

import { isLiveType } from '@muster/contracts';
import { SearchX, Waypoints } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi, usePages } from '../api/queries';
import { useProjectId, useSearchParam } from '../api/url';
import { Select } from '../ui/form';
import { SearchBox } from '../ui/search-box';
import { Empty, Loaded, More } from '../ui/states';
import { Badge } from '../ui/status';
import { ROW_LINK, Table } from '../ui/table';
import { When } from '../ui/time';
import { EntityLink, EntityPanel, summaryOf, TYPE_NAMES } from './entity';

export function Entities(): ReactNode {
  const projectId = useProjectId();
  const [q, setQ] = useSearchParam('q');
  const [type, setType] = useSearchParam('type');
  const [openId, open] = useSearchParam('entity');
  const entities = usePages('listEntities', { projectId, q, type });
  const first = useApi('listEntities', { projectId }).data?.items ?? [];
  const seen = [...first, ...(entities.data ?? [])].map((entity) => entity.type);
  const storedTypes = [...new Set([...seen, type ?? ''])].filter((each) => each && !isLiveType(each)).sort();
  const empty =
    q || type ? (
      <Empty icon={SearchX} title={entities.hasNextPage ? 'Nothing found so far' : 'No entity fits'} />
    ) : (
      <Empty icon={Waypoints} title="No entities yet">
        Agents record facts and their links here. Ask one to map your services with entities_create, or choose
        Tasks or Sessions above.
      </Empty>
    );
  return (
    <div className="flex flex-col gap-4">
      <div className="flex flex-wrap gap-2">
        <SearchBox label="Search the entities" value={q} onChange={setQ} />
        <Select aria-label="Type" value={type ?? ''} onChange={({ target }) => setType(target.value)}>
          <option value="">Every stored type</option>
          {storedTypes.map((each) => (
            <option key={each}>{each}</option>
          ))}
          <option value="SpecTask">Tasks</option>
          <option value="Session">Sessions</option>
        </Select>
      </div>
      <Loaded query={entities} empty={empty}>
        {(rows) => (
          <Table
            label="Entities"
            rows={rows}
            keyOf={({ id }) => id}
            columns={[
              { title: 'Type', cell: (row) => <Badge>{TYPE_NAMES.get(row.type) ?? row.type}</Badge> },
              {
                title: 'Name',
                grows: true,
                cell: (row) => (
                  <>
                    <EntityLink id={row.id} className={ROW_LINK}>
                      {row.name}
                    </EntityLink>
                    {!isLiveType(row.type) && (
                      <span className="ml-3 text-muted">{summaryOf(row.properties)}</span>
                    )}
                  </>
                ),
              },
              {
                title: 'Added',
                cell: ({ createdAt }) => <When at={createdAt} />,
                isDetail: true,
                alignsRight: true,
              },
            ]}
          />
        )}
      </Loaded>
      <More query={entities} />
      {openId && <EntityPanel key={openId} id={openId} onClose={() => open(undefined)} />}
    </div>
  );
}

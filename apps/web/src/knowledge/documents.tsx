import { Link } from '@tanstack/react-router';
import { FileText, Pencil, SearchX, Upload } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePages } from '../api/queries';
import { useProjectId, useSearchParam } from '../api/url';
import { FormButton } from '../ui/form-dialog';
import { count } from '../ui/numbers';
import { Card } from '../ui/page';
import { SearchBox } from '../ui/search-box';
import { Empty, Loaded, More } from '../ui/states';
import { Badge } from '../ui/status';
import { ROW_LINK, Table } from '../ui/table';
import { When } from '../ui/time';
import { AddFiles, WriteDocument } from './add-documents';
import { searchFor } from './reader';

function Hits({ q }: { q: string }): ReactNode {
  const hits = usePages('searchDocuments', { projectId: useProjectId(), q });
  const empty = (
    <Empty icon={SearchX} title="No passage has these words">
      It is a search for words, not for meaning. Try another word for it.
    </Empty>
  );
  return (
    <Loaded query={hits} empty={empty}>
      {(items) => (
        <Card className="divide-y overflow-hidden">
          {items.map(({ name, line, offset, snippet, missing }) => (
            <div key={`${offset} ${name}`} className="relative px-4 py-3 wrap-anywhere hover:bg-sunken">
              <Link to="." search={searchFor(name, offset)} className={ROW_LINK}>
                {name}
              </Link>
              <span className="ml-2 text-xs text-muted">
                line {line}
                {missing.length > 0 && `, without ${missing.join(', ')}`}
              </span>
              <p className="mt-0.5 text-muted">{snippet}</p>
            </div>
          ))}
          <More query={hits} />
        </Card>
      )}
    </Loaded>
  );
}

function List(): ReactNode {
  const projectId = useProjectId();
  const documents = usePages('listDocuments', { projectId });
  const empty = (
    <Empty
      icon={FileText}
      title="No documents yet"
      command={`muster knowledge add docs README.md --project ${projectId}`}
    >
      Add specifications and notes, and agents will search and read them. The decisions of discussions are
      kept here too.
    </Empty>
  );
  return (
    <Loaded query={documents} empty={empty}>
      {(rows) => (
        <div>
          <Table
            label="Documents"
            rows={rows}
            keyOf={({ id }) => id}
            columns={[
              {
                title: 'Name',
                grows: true,
                cell: ({ name }) => (
                  <Link to="." search={searchFor(name)} className={ROW_LINK}>
                    {name}
                  </Link>
                ),
              },
              {
                title: 'Kind',
                isUntitled: true,
                cell: ({ name }) => name.startsWith('decisions/') && <Badge tone="accent">Decision</Badge>,
              },
              { title: 'Characters', cell: ({ length }) => count(length), isDetail: true, alignsRight: true },
              {
                title: 'Changed',
                cell: ({ updatedAt }) => <When at={updatedAt} />,
                isDetail: true,
                alignsRight: true,
              },
            ]}
          />
          <More query={documents} />
        </div>
      )}
    </Loaded>
  );
}

export function Documents(): ReactNode {
  const [q, setQ] = useSearchParam('q');
  const [adding, setAdding] = useSearchParam('add');
  const close = (): void => setAdding(undefined);
  return (
    <div className="flex flex-col gap-4">
      <div className="flex flex-wrap gap-2">
        <SearchBox label="Search the documents" value={q} onChange={setQ} />
        <FormButton
          operation="ingestDocument"
          icon={Pencil}
          className="ml-auto"
          onClick={() => setAdding('text')}
        >
          Write one
        </FormButton>
        <FormButton
          operation="ingestDocument"
          icon={Upload}
          look="primary"
          onClick={() => setAdding('files')}
        >
          Add files
        </FormButton>
      </div>
      {q ? <Hits q={q} /> : <List />}
      {adding === 'files' && <AddFiles onClose={close} />}
      {adding === 'text' && <WriteDocument onClose={close} />}
    </div>
  );
}

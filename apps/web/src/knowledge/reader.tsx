import { Link, useNavigate } from '@tanstack/react-router';
import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '../api/queries';
import { useProjectId, useSearchParam } from '../api/url';
import { ActionButton } from '../ui/action-button';
import { buttonClasses } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Markdown } from '../ui/markdown';
import { plural } from '../ui/numbers';
import { Loaded, Notice } from '../ui/states';
import { When } from '../ui/time';

/** A document is opened by its name, which stays when it is replaced. */
export function searchFor(
  name: string | undefined,
  offset = 0,
): (search: object) => Record<string, string | undefined> {
  return (search) => ({
    ...search,
    tab: 'documents',
    document: name,
    from: offset > 0 ? String(offset) : undefined,
  });
}

export function Reader({ name }: { name: string }): ReactNode {
  const projectId = useProjectId();
  const navigate = useNavigate();
  const offset = Number(useSearchParam('from')[0]) || 0;
  const found = useApi('listDocuments', { projectId, name });
  const documentId = found.data?.items[0]?.id;
  const part = useApi('readDocument', documentId ? { projectId, documentId, offset } : undefined);
  const close = (): void => void navigate({ to: '.', search: searchFor(undefined), replace: true });
  const linkTo = (from: number, words: string): ReactNode => (
    <Link to="." search={searchFor(name, from)} className={buttonClasses()}>
      {words}
    </Link>
  );
  return (
    <Dialog key={offset} title={name} place="right" onClose={close}>
      {found.data && !documentId ? (
        <Notice>The project has no document of this name.</Notice>
      ) : (
        <Loaded query={documentId ? part : { ...found, data: undefined }}>
          {({ id, text, length, version, updatedAt, nextOffset }) => (
            <>
              <div className="flex flex-wrap items-center gap-2 border-b pb-4">
                <p className="flex-1 basis-48 text-muted">
                  {plural(length, 'character')} · version {version} · <When at={updatedAt} />
                </p>
                {offset > 0 && linkTo(0, 'Read from the start')}
                <ActionButton
                  operation="removeDocument"
                  input={{ projectId, documentId: id }}
                  icon={Trash2}
                  confirm={{
                    title: `Remove ${name}?`,
                    text: 'Agents will no longer find it.',
                    verb: 'Remove',
                  }}
                  onDone={close}
                >
                  Remove
                </ActionButton>
              </div>
              {/* A part from the middle may begin inside a block of code. */}
              {/\.(md|markdown)$/i.test(name) && offset === 0 ? (
                <Markdown text={text} />
              ) : (
                <pre className="text-xs leading-5 whitespace-pre-wrap wrap-anywhere">{text}</pre>
              )}
              {nextOffset !== null && linkTo(nextOffset, 'Read on')}
            </>
          )}
        </Loaded>
      )}
    </Dialog>
  );
}

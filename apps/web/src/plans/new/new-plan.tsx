import { useNavigate } from '@tanstack/react-router';
import { type DragEvent, lazy, type ReactNode, Suspense, useState } from 'react';
import { useSearchParam } from '../../api/url';
import { Page } from '../../ui/page';
import { Loading } from '../../ui/states';
import { useTabs } from '../../ui/tabs';
import { FromSentence } from './from-sentence';

// These bring the readers of every plan format.
const FromFile = lazy(() => import('./from-file'));
const Draft = lazy(() => import('./draft'));

export function NewPlan(): ReactNode {
  const navigate = useNavigate();
  const [projectId] = useSearchParam('project');
  const [draftId] = useSearchParam('draft');
  const [from, tabs] = useTabs('from', { sentence: 'From a sentence', file: 'From a file' });
  const [file, setFile] = useState<File>();
  const takeFiles = (event: DragEvent): void => {
    if (event.dataTransfer.types.includes('Files')) event.preventDefault();
    const [dropped] = event.dataTransfer.files;
    if (event.type !== 'drop' || !dropped) return;
    setFile(dropped);
    void navigate({ to: '/plans/new', search: { project: projectId, from: 'file' } });
  };
  const source = from === 'file' ? <FromFile file={file} onFile={setFile} /> : <FromSentence />;
  return (
    <div className="contents" onDragOver={takeFiles} onDrop={takeFiles}>
      <Page
        title={draftId ? 'Draft' : 'New plan'}
        trail={[{ label: 'Plans', link: { to: '/plans' } }]}
        toolbar={!draftId && tabs}
      >
        <div className="mx-auto flex w-full max-w-3xl flex-col gap-5">
          <Suspense fallback={<Loading />}>
            {projectId && draftId ? <Draft key={draftId} projectId={projectId} draftId={draftId} /> : source}
          </Suspense>
        </div>
      </Page>
    </div>
  );
}

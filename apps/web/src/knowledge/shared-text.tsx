import { LIMITS } from '@muster/contracts';
import { BookOpen, Pencil } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '../api/queries';
import { useProjectId, useSearchParam } from '../api/url';
import { Field, Textarea } from '../ui/form';
import { FormButton, FormDialog } from '../ui/form-dialog';
import { Markdown } from '../ui/markdown';
import { Card } from '../ui/page';
import { Empty, Loaded } from '../ui/states';

export function SharedText(): ReactNode {
  const projectId = useProjectId();
  const project = useApi('getProject', { projectId });
  const [isEditing, setEditing] = useSearchParam('edit');
  const edit = (words: string): ReactNode => (
    <FormButton operation="updateProject" look="primary" icon={Pencil} onClick={() => setEditing('text')}>
      {words}
    </FormButton>
  );
  return (
    <Loaded query={project}>
      {({ knowledge }) => (
        <div className="flex flex-col gap-4">
          {knowledge ? (
            <>
              <div className="flex items-center justify-between gap-4">
                <p className="text-muted">Every run of this project is given this text.</p>
                {edit('Edit')}
              </div>
              <Card className="p-5">
                <Markdown text={knowledge} />
              </Card>
            </>
          ) : (
            <Empty icon={BookOpen} title="No shared text yet" action={edit('Write it')}>
              The few rules that every task must know, such as “Use pnpm. Never edit generated/.” Longer text
              belongs in a document.
            </Empty>
          )}
          {isEditing && (
            <FormDialog
              operation="updateProject"
              title="Edit the shared text"
              verb="Save"
              done="Saved. Each run that starts from now on gets it."
              isWide
              inputOf={(read) => ({ projectId, knowledge: read('knowledge') ?? '' })}
              onClose={() => setEditing(undefined)}
            >
              <Field
                name="knowledge"
                label="Text"
                hint={`At most ${LIMITS.knowledge.toLocaleString('en')} characters.`}
              >
                <Textarea rows={16} defaultValue={knowledge} className="font-mono" />
              </Field>
            </FormDialog>
          )}
        </div>
      )}
    </Loaded>
  );
}

import { messageOf } from '@muster/contracts';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { ask, queryClient } from '../api/queries';
import { useProjectId } from '../api/url';
import { Dialog } from '../ui/dialog';
import { Field, Form, Input, Textarea } from '../ui/form';
import { FormDialog } from '../ui/form-dialog';
import { plural } from '../ui/numbers';
import { toast } from '../ui/toasts';
import { textIn } from './file-text';

const REPLACES = 'It replaces a document of the same name.';

/** Every file is checked before the first is added. */
async function addFiles(projectId: string, files: File[]): Promise<void> {
  for (const file of files) await textIn(file);
  for (const [index, file] of files.entries())
    await ask('ingestDocument', { projectId, name: file.name, content: await textIn(file) }).catch(
      (cause: unknown) => {
        throw new Error(`${file.name} was not added, after ${plural(index, 'file')}. ${messageOf(cause)}`, {
          cause,
        });
      },
    );
}

export function AddFiles({ onClose }: { onClose: () => void }): ReactNode {
  const projectId = useProjectId();
  const add = useMutation({
    mutationFn: (files: File[]) => addFiles(projectId, files),
    onSuccess: (_, files) => {
      toast(`Added ${plural(files.length, 'document')}.`);
      onClose();
    },
    onSettled: () => void queryClient.invalidateQueries(),
  });
  return (
    <Dialog
      title="Add files"
      description="A document is a copy: add it again when its file changes."
      onClose={onClose}
    >
      <Form
        action={add}
        verb="Add"
        onCancel={onClose}
        onSubmit={(_, data) => add.mutate(data.getAll('files') as File[])}
      >
        <Field name="files" label="Text files" hint={`Each is added under its name. ${REPLACES}`}>
          <Input
            type="file"
            multiple
            required
            className="file:mr-3 file:h-full file:font-medium file:text-accent"
          />
        </Field>
      </Form>
    </Dialog>
  );
}

export function WriteDocument({ onClose }: { onClose: () => void }): ReactNode {
  const projectId = useProjectId();
  return (
    <FormDialog
      operation="ingestDocument"
      title="Write a document"
      verb="Add"
      done="The document was added."
      isWide
      inputOf={(read) => ({ projectId, name: read('name') ?? '', content: read('content') ?? '' })}
      onClose={onClose}
    >
      <Field name="name" label="Name" hint={`Such as specs/login.md. ${REPLACES}`}>
        <Input required />
      </Field>
      <Field name="content" label="Text">
        <Textarea required rows={14} className="font-mono" />
      </Field>
    </FormDialog>
  );
}

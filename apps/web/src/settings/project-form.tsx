import { DEFAULT_MAX_CONCURRENT_WORKERS, type Project } from '@muster/contracts';
import { type ReactNode, useState } from 'react';
import { useAll } from '../api/queries';
import { numberIn } from '../ui/field-text';
import { Field, Input, Select, Textarea } from '../ui/form';
import { FieldRow, FormDialog, MoreFields } from '../ui/form-dialog';
import { Notice } from '../ui/states';

/** With no project, it makes one. */
export function ProjectForm({ project, onClose }: { project?: Project; onClose: () => void }): ReactNode {
  const git = project?.gitConfig;
  const credentials = useAll('listCredentials', {}).data ?? [];
  const [credentialId, setCredentialId] = useState(git?.credentialId ?? '');
  return (
    <FormDialog
      operation={project ? 'updateProject' : 'createProject'}
      title={project ? `Edit ${project.name}` : 'New project'}
      verb={project ? 'Save' : 'Create'}
      done="Saved."
      onClose={onClose}
      inputOf={(read) => {
        const url = read('gitConfig.url');
        return {
          ...(project ? { projectId: project.id } : { id: read('id') }),
          name: read('name') ?? '',
          description: read('description') ?? '',
          folder: read('folder') ?? '.',
          maxConcurrentWorkers: numberIn(read('maxConcurrentWorkers')) ?? null,
          gitConfig: url
            ? { url, defaultRef: read('gitConfig.defaultRef'), credentialId: credentialId || undefined }
            : null,
        };
      }}
    >
      <Field name="name" label="Name">
        <Input required defaultValue={project?.name} />
      </Field>
      <Field name="description" label="Description">
        <Textarea rows={2} defaultValue={project?.description} />
      </Field>
      <Field
        name="gitConfig.url"
        label="Repository"
        hint="A remote URL, or a path that the runners can reach. Optional."
      >
        <Input placeholder="git@git.example:team/web.git" defaultValue={git?.url} />
      </Field>
      {git?.cloneError && <Notice tone="warn">{git.cloneError}</Notice>}
      <FieldRow>
        <Field name="gitConfig.defaultRef" label="Plans start from">
          <Input placeholder="HEAD" defaultValue={git?.defaultRef} />
        </Field>
        <Field name="gitConfig.credentialId" label="Credential">
          <Select value={credentialId} onChange={({ target }) => setCredentialId(target.value)}>
            <option value="">By its host</option>
            {credentialId && !credentials.some(({ id }) => id === credentialId) && (
              <option value={credentialId}>One that is not listed</option>
            )}
            {credentials.map(({ id, name, host }) => (
              <option key={id} value={id}>
                {name} ({host})
              </option>
            ))}
          </Select>
        </Field>
      </FieldRow>
      <MoreFields>
        {!project && (
          <Field name="id" label="Id" hint="It cannot be changed. By default it is made from the name.">
            <Input />
          </Field>
        )}
        <FieldRow>
          <Field name="maxConcurrentWorkers" label="Agent runs at once" hint="Empty leaves it to the slots.">
            <Input
              type="number"
              defaultValue={project ? (project.maxConcurrentWorkers ?? '') : DEFAULT_MAX_CONCURRENT_WORKERS}
            />
          </Field>
          <Field name="folder" label="Folder" hint="For runs with no repository.">
            <Input placeholder="." defaultValue={project?.folder} />
          </Field>
        </FieldRow>
      </MoreFields>
    </FormDialog>
  );
}

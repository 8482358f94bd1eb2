import { type Output, type Role, ROLES } from '@muster/contracts';
import { type ReactNode, useState } from 'react';
import { useAll } from '../api/queries';
import { Checkbox, Field, Input, Select } from '../ui/form';
import { FieldRow, FormDialog } from '../ui/form-dialog';
import { sentenceCase } from '../ui/status';

const MAY: Record<Role, string> = {
  viewer: 'Reads everything about the work, and changes nothing.',
  operator: 'Also creates, cancels and approves. That includes running any command on the runners.',
  runner: 'Joins as a runner, and reports its own work.',
  admin: 'Does everything, with tokens, credentials and the audit log.',
};

interface Props {
  firstRole: Role;
  onDone: (token: Output<'createToken'>) => void;
  onClose: () => void;
}

export function TokenForm({ firstRole, onDone, onClose }: Props): ReactNode {
  const [role, setRole] = useState(firstRole);
  const [isLimited, setIsLimited] = useState(false);
  const projects = useAll('listProjects', {}).data ?? [];
  return (
    <FormDialog
      operation="createToken"
      title="New token"
      verb="Create"
      onDone={onDone}
      onClose={onClose}
      inputOf={(read, data) => ({
        name: read('name') ?? '',
        role,
        expiresIn: read('expiresIn'),
        projects: isLimited ? data.getAll('projects').map(String) : undefined,
      })}
    >
      <FieldRow>
        <Field name="name" label="Name" hint="The audit log shows it.">
          <Input required placeholder="ana-laptop" />
        </Field>
        <Field name="expiresIn" label="Expires in" hint="Such as 12h, 30d or never.">
          <Input required defaultValue="90d" />
        </Field>
      </FieldRow>
      <Field name="role" label="Role" hint={MAY[role]}>
        <Select value={role} onChange={({ target }) => setRole(target.value as Role)}>
          {ROLES.map((name) => (
            <option key={name} value={name}>
              {sentenceCase(name)}
            </option>
          ))}
        </Select>
      </Field>
      {projects.length > 0 && (
        <Checkbox checked={isLimited} onChange={({ target }) => setIsLimited(target.checked)}>
          Only some projects
        </Checkbox>
      )}
      {isLimited && (
        <fieldset aria-label="Projects" className="flex min-w-0 flex-col gap-2 pl-6">
          {projects.map(({ id, name }) => (
            <Checkbox key={id} name="projects" value={id}>
              {name}
            </Checkbox>
          ))}
        </fieldset>
      )}
    </FormDialog>
  );
}

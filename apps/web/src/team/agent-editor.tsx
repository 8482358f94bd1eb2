import { type Agent, MusterError } from '@muster/contracts';
import { useNavigate } from '@tanstack/react-router';
import { type ReactNode, useState } from 'react';
import { useAction } from '../api/actions';
import { useAll } from '../api/queries';
import { useProjectId } from '../api/url';
import { Dialog } from '../ui/dialog';
import { Field, Form, Input, type Read, Select, Textarea } from '../ui/form';
import { Loaded } from '../ui/states';
import { changesTo, textOf } from './agent-changes';
import { type AgentField, GROUPS } from './agent-fields';
import { judgeWithId } from './judges';

const OPEN_GROUPS = 2;
/** The form is long, so its error and its buttons stay in view. */
const PINNED =
  '-mb-5 [&>form>:last-child]:sticky [&>form>:last-child]:-bottom-5 [&>form>:last-child]:-mt-4 [&>form>:last-child]:border-t [&>form>:last-child]:bg-raised [&>form>:last-child]:py-3 [&_[role=alert]]:sticky [&_[role=alert]]:bottom-14 [&_[role=alert]]:mb-4';

function optionsOf({ kind, choices }: AgentField, text: string, bosses: Agent[]): string[][] | undefined {
  const unset = ['', 'Default'];
  if (kind === 'agent') return [['', 'A person'], ...bosses.map(({ id, name }) => [id, name])];
  if (kind === 'flag') return [unset, ['true', 'Yes'], ['false', 'No']];
  if (kind === 'permission') return [...(text ? [] : [unset]), ['true', 'Allowed'], ['false', 'Must ask']];
  return choices && [['', 'Not set'], ...choices.map((choice) => [choice, choice])];
}

function Control({ field, text, bosses }: { field: AgentField; text: string; bosses: Agent[] }): ReactNode {
  const { path, label, hint, kind } = field;
  const options = optionsOf(field, text, bosses);
  return (
    <div className={kind === 'prose' ? 'sm:col-span-2' : undefined}>
      <Field name={path} label={label} hint={hint}>
        {options ? (
          <Select defaultValue={text}>
            {options.map(([value, words]) => (
              <option key={value} value={value}>
                {words}
              </option>
            ))}
          </Select>
        ) : kind === 'prose' || kind === 'list' ? (
          <Textarea rows={2} defaultValue={text} className="field-sizing-content max-h-72 min-h-14" />
        ) : (
          <Input
            autoFocus={path === 'name'}
            defaultValue={text}
            inputMode={kind === 'number' ? 'decimal' : undefined}
          />
        )}
      </Field>
    </div>
  );
}

interface Props {
  /** The one to change. Without it, one is added. */
  agent?: Agent;
  /** The id that a new one must have. */
  fixedId?: string;
  onClose: () => void;
}

export function AgentEditor({ agent, fixedId, onClose }: Props): ReactNode {
  const projectId = useProjectId();
  const navigate = useNavigate();
  // Compared with how it was when the form opened, so that what others change meanwhile is not undone.
  const [before] = useState(agent ?? {});
  const team = useAll('listAgents', { projectId, visibility: 'all' });
  const create = useAction('createAgent', {
    showsOwnError: true,
    onDone: ({ id }) =>
      navigate({
        to: '/projects/$projectId/team/$agentId',
        params: { projectId, agentId: id },
        replace: true,
      }),
  });
  const update = useAction('updateAgent', { showsOwnError: true, done: 'Saved.', onDone: onClose });
  const action = agent ? update : create;
  const faults = action.error instanceof MusterError ? action.error.faults : [];
  const judge = judgeWithId(agent?.id ?? fixedId);

  const submit = (read: Read): void => {
    const changes = changesTo(before, read);
    if (!agent)
      create.mutate({
        ...(judge && { visibility: 'internal' }),
        ...changes,
        projectId,
        id: fixedId ?? read('id'),
      });
    else if (Object.keys(changes).length > 0) update.mutate({ ...changes, projectId, agentId: agent.id });
    else onClose();
  };
  return (
    <Dialog
      title={agent ? `Edit ${agent.name}` : judge ? `Replace the built-in ${judge}` : 'New agent'}
      description={
        judge && 'Each field that you fill in replaces the built-in one. Its tools can only be narrowed.'
      }
      place="right"
      onClose={onClose}
    >
      <div className={PINNED}>
        <Loaded query={team}>
          {(agents) => (
            <Form action={action} verb={agent ? 'Save' : 'Add agent'} onSubmit={submit} onCancel={onClose}>
              {!agent && !fixedId && (
                <Field
                  name="id"
                  label="Id"
                  hint="How plans and commands name it. It cannot be changed. Default: made from its name."
                >
                  <Input />
                </Field>
              )}
              <div className="divide-y border-t">
                {Object.entries(GROUPS).map(([title, fields], index) => (
                  <details
                    key={title}
                    open={
                      index < OPEN_GROUPS ||
                      faults.some((fault) => fields.some(({ path }) => fault.path.startsWith(path)))
                    }
                  >
                    <summary className="py-2.5 font-semibold">{title}</summary>
                    <div className="grid gap-4 pt-1 pb-5 sm:grid-cols-2">
                      {fields.map((field) => (
                        <Control
                          key={field.path}
                          field={field}
                          text={textOf(before, field)}
                          bosses={agents.filter(({ id }) => id !== agent?.id)}
                        />
                      ))}
                    </div>
                  </details>
                ))}
              </div>
            </Form>
          )}
        </Loaded>
      </div>
    </Dialog>
  );
}

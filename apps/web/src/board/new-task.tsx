import { AUTO_AGENT, isFinished, type PlanSummary, PRIORITIES, urgencySchema } from '@muster/contracts';
import type { ReactNode } from 'react';
import { useAction } from '../api/actions';
import { useAll } from '../api/queries';
import { useProjectId } from '../api/url';
import { Dialog } from '../ui/dialog';
import { linesIn } from '../ui/field-text';
import { Field, Form, Input, type Read, Select, Textarea } from '../ui/form';
import { sentenceCase } from '../ui/status';

const linesOf = (text?: string): string[] | undefined => (text ? linesIn(text) : undefined);

export function NewTask({ plans, onClose }: { plans: PlanSummary[]; onClose: () => void }): ReactNode {
  const projectId = useProjectId();
  const agents = useAll('listAgents', { projectId }).data ?? [];
  const statuses = new Map(
    useAll('listAgentInfo', { projectId }).data?.map(({ agentId, status }) => [agentId, status]),
  );
  const create = useAction('createTask', {
    done: 'The task was added.',
    onDone: onClose,
    showsOwnError: true,
  });
  const submit = (read: Read): void =>
    create.mutate({
      projectId,
      title: read('title') ?? '',
      description: read('description'),
      assignedTo: read('assignedTo'),
      planId: read('planId'),
      priority: read('priority'),
      urgency: urgencySchema.parse(read('urgency')),
      command: read('command'),
      verify: linesOf(read('verify')),
      acceptance: linesOf(read('acceptance')),
      key: read('key'),
      dependsOn: linesOf(read('dependsOn')),
    });
  return (
    <Dialog title="New task" place="wide" onClose={onClose}>
      <Form action={create} verb="Add task" onSubmit={submit} onCancel={onClose}>
        <Field name="title" label="Title">
          <Input required />
        </Field>
        <Field name="description" label="Description">
          <Textarea rows={3} />
        </Field>
        <div className="grid gap-4 sm:grid-cols-2">
          <Field name="assignedTo" label="Assignee" hint="It starts at once. With nobody, the task waits.">
            <Select>
              <option value="">Nobody yet</option>
              <option value={AUTO_AGENT}>Let Muster choose</option>
              {agents.map(({ id, name, stopped }) => (
                <option key={id} value={id}>
                  {name} ({stopped ? 'stopped' : (statuses.get(id) ?? 'idle')})
                </option>
              ))}
            </Select>
          </Field>
          <Field name="planId" label="Plan">
            <Select>
              <option value="">None: the pool</option>
              {plans
                .filter(({ status }) => !isFinished(status))
                .map(({ id, name }) => (
                  <option key={id} value={id}>
                    {name}
                  </option>
                ))}
            </Select>
          </Field>
          <Field name="priority" label="Priority">
            <Select defaultValue="normal">
              {Object.keys(PRIORITIES).map((name) => (
                <option key={name} value={name}>
                  {sentenceCase(name)}
                </option>
              ))}
            </Select>
          </Field>
          <Field name="urgency" label="Urgency">
            <Select>
              {urgencySchema.options.map((name) => (
                <option key={name} value={name}>
                  {sentenceCase(name)}
                </option>
              ))}
            </Select>
          </Field>
        </div>
        <details>
          <summary className="font-medium text-muted">Checks, command and dependencies</summary>
          <div className="mt-4 grid gap-4 sm:grid-cols-2">
            <Field name="verify" label="Checks" hint="One command a line. Each must exit 0.">
              <Textarea rows={2} className="font-mono" />
            </Field>
            <Field
              name="acceptance"
              label="Acceptance criteria"
              hint="One a line. A reviewer judges by them."
            >
              <Textarea rows={2} />
            </Field>
            <Field name="command" label="Command" hint="It runs in place of an agent.">
              <Textarea rows={2} className="font-mono" />
            </Field>
            <Field name="dependsOn" label="Waits for" hint="One key a line, of the same plan or pool.">
              <Textarea rows={2} />
            </Field>
            <Field name="key" label="Key" hint="A short name by which other tasks wait for it.">
              <Input />
            </Field>
          </div>
        </details>
      </Form>
    </Dialog>
  );
}

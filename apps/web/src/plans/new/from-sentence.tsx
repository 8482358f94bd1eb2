import { DRAFT_LIMITS } from '@muster/contracts';
import { useNavigate } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { ask, useAll } from '../../api/queries';
import { Field, Form, Input, Select, Textarea } from '../../ui/form';
import { useDestination } from './destination';

export function FromSentence(): ReactNode {
  const navigate = useNavigate();
  const { projectId, fields, start } = useDestination(undefined, async (project, read) => {
    const usd = read('budget.usd');
    const { id } = await ask('createDraft', {
      projectId: project,
      description: read('description'),
      repo: read('repo'),
      agent: read('agent'),
      budget: usd ? { usd: Number(usd) } : undefined,
    });
    await navigate({ to: '/plans/new', search: { project, draft: id } });
  });
  const agents = useAll('listAgents', projectId ? { projectId } : undefined).data ?? [];
  return (
    <Form action={start} verb="Draft a plan" onSubmit={(read) => start.mutate(read)}>
      <Field
        name="description"
        label="What should change?"
        hint="The planner reads the code and drafts tasks. None of them runs until you accept the plan."
      >
        <Textarea
          autoFocus
          required
          rows={5}
          maxLength={DRAFT_LIMITS.description}
          placeholder="Add rate limiting to the API"
        />
      </Field>
      {fields}
      <div className="grid gap-4 sm:grid-cols-2">
        <Field name="agent" label="Agent">
          <Select>
            <option value="">Chosen for each task</option>
            {agents.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </Select>
        </Field>
        <Field
          name="budget.usd"
          label="Budget in US dollars"
          hint="For planning and work together, besides 10M tokens and 2 hours."
        >
          <Input type="number" min="0.01" step="0.01" placeholder="Optional" />
        </Field>
      </div>
    </Form>
  );
}

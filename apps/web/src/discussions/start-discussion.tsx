import {
  type Agent,
  CONSENSUS_METHODS,
  type ConsensusMethod,
  DISCUSSION_DEFAULTS,
  DISCUSSION_LIMITS,
} from '@muster/contracts';
import { Link, useNavigate } from '@tanstack/react-router';
import { type ReactNode, useState } from 'react';
import { useAction } from '../api/actions';
import { useAll } from '../api/queries';
import { Dialog } from '../ui/dialog';
import { Checkbox, Field, Form, Input, type Read, Select, Textarea } from '../ui/form';
import { Loaded, Notice } from '../ui/states';
import { METHODS } from './words';

interface Props {
  projectId: string;
  onClose: () => void;
}

function Terms({ projectId, onClose, agents }: Props & { agents: Agent[] }): ReactNode {
  const navigate = useNavigate();
  const [decide, setDecide] = useState<ConsensusMethod>(DISCUSSION_DEFAULTS.decide);
  const start = useAction('createDiscussion', {
    showsOwnError: true,
    onDone: ({ id }) =>
      navigate({
        to: '/projects/$projectId/discussions/$discussionId',
        params: { projectId, discussionId: id },
      }),
  });
  const submit = (read: Read, data: FormData): void =>
    start.mutate({
      projectId,
      topic: read('topic') ?? '',
      context: read('context'),
      agents: data.getAll('agents').map(String),
      decide,
      boss: read('boss'),
      rounds: Number(read('rounds')),
      budget: read('budget.usd') ? { usd: Number(read('budget.usd')) } : undefined,
    });
  return (
    <Form action={start} verb="Start" onSubmit={submit} onCancel={onClose}>
      <Field name="topic" label="Question">
        <Input required autoFocus placeholder="REST or gRPC for billing?" />
      </Field>
      <Field name="context" label="What they should know" hint="Optional.">
        <Textarea rows={3} />
      </Field>
      <fieldset className="min-w-0">
        <legend className="mb-1.5 font-medium">
          Participants <span className="font-normal text-muted">(2 to {DISCUSSION_LIMITS.agents})</span>
        </legend>
        <div className="grid max-h-40 grid-cols-2 gap-2 overflow-y-auto p-0.5 sm:grid-cols-3">
          {agents.map(({ id, name }) => (
            <Checkbox key={id} name="agents" value={id}>
              <span className="truncate">{name}</span>
            </Checkbox>
          ))}
        </div>
      </fieldset>
      <div className="grid gap-4 sm:grid-cols-[3fr_2fr_2fr]">
        <Field name="decide" label="Decided by">
          <Select value={decide} onChange={({ target }) => setDecide(target.value as ConsensusMethod)}>
            {CONSENSUS_METHODS.map((method) => (
              <option key={method} value={method}>
                {METHODS[method]}
              </option>
            ))}
          </Select>
        </Field>
        <Field name="rounds" label="Rounds">
          <Input
            type="number"
            required
            min={1}
            max={DISCUSSION_LIMITS.rounds}
            defaultValue={DISCUSSION_DEFAULTS.rounds}
          />
        </Field>
        <Field name="budget.usd" label="Budget in USD">
          <Input type="number" min={0.01} step={0.01} placeholder="Default" />
        </Field>
      </div>
      {decide === 'boss' && (
        <Field name="boss" label="Boss">
          <Select>
            <option value="">The nearest above them all</option>
            {agents.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </Select>
        </Field>
      )}
    </Form>
  );
}

export function StartDiscussion({ projectId, onClose }: Props): ReactNode {
  return (
    <Dialog
      title="Start a discussion"
      description="Each round costs up to two runs for each participant."
      onClose={onClose}
    >
      <Loaded query={useAll('listAgents', { projectId })}>
        {(agents) =>
          agents.length < 2 ? (
            <Notice>
              A discussion needs two agents.{' '}
              <Link to="/projects/$projectId/team" params={{ projectId }} className="link">
                Add them to the team
              </Link>{' '}
              first.
            </Notice>
          ) : (
            <Terms {...{ projectId, onClose, agents }} />
          )
        }
      </Loaded>
    </Dialog>
  );
}

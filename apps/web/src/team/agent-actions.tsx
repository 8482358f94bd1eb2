import type { Agent } from '@muster/contracts';
import { useNavigate } from '@tanstack/react-router';
import { MessageSquare, Pause, Pencil, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAction, useIsAllowed } from '../api/actions';
import { useSearchParam } from '../api/url';
import { ActionButton } from '../ui/action-button';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Field, Form, Input, Select, Textarea } from '../ui/form';
import { AgentEditor } from './agent-editor';

interface Props {
  agent: Agent;
  team: Agent[];
}
type DialogProps = Props & { onClose: () => void };

function Message({ agent: { projectId, id, name }, onClose }: DialogProps): ReactNode {
  const send = useAction('sendMessage', {
    done: 'Sent. Its answer comes to the chat.',
    onDone: onClose,
    showsOwnError: true,
  });
  return (
    <Dialog
      title={`Message ${name}`}
      description="It reads it in its run under way, or else wakes for it."
      onClose={onClose}
    >
      <Form
        action={send}
        verb="Send"
        onCancel={onClose}
        onSubmit={(read) => send.mutate({ projectId, recipient: id, body: read('body') ?? '' })}
      >
        <Field name="body" label="Message">
          <Textarea required />
        </Field>
      </Form>
    </Dialog>
  );
}

function Retire({ agent: { projectId, id, name, reportsTo }, team, onClose }: DialogProps): ReactNode {
  const navigate = useNavigate();
  const retire = useAction('retireAgent', {
    done: `${name} has retired.`,
    showsOwnError: true,
    onDone: (heir) =>
      navigate({
        to: '/projects/$projectId/team/$agentId',
        params: { projectId, agentId: heir.id },
        replace: true,
      }),
  });
  return (
    <Dialog
      title={`Retire ${name}?`}
      description="It is removed for good. Its heir gets its folders, its unfinished tasks and its reports."
      onClose={onClose}
    >
      <Form
        action={retire}
        verb="Retire"
        look="danger"
        onCancel={onClose}
        onSubmit={(read) =>
          retire.mutate({ projectId, agentId: id, heir: read('heir'), reason: read('reason') })
        }
      >
        <Field name="heir" label="Heir">
          <Select required defaultValue={reportsTo ?? ''}>
            <option value="">Choose an agent</option>
            {team
              .filter((other) => other.id !== id)
              .map((other) => (
                <option key={other.id} value={other.id}>
                  {other.name}
                </option>
              ))}
          </Select>
        </Field>
        <Field name="reason" label="Reason" hint="Optional. It is kept with the inherited folders.">
          <Input />
        </Field>
      </Form>
    </Dialog>
  );
}

export function AgentActions({ agent, team }: Props): ReactNode {
  const { projectId, id: agentId, name, stopped } = agent;
  const [open, setOpen] = useSearchParam('do');
  const navigate = useNavigate();
  const disabled = !useIsAllowed('updateAgent');
  const dialog = { agent, team, onClose: () => setOpen(undefined) };
  return (
    <>
      <Button icon={MessageSquare} disabled={disabled} onClick={() => setOpen('message')}>
        Message
      </Button>
      <ActionButton
        operation={stopped ? 'startAgent' : 'stopAgent'}
        input={{ projectId, agentId }}
        icon={stopped ? Play : Pause}
      >
        {stopped ? 'Start' : 'Stop'}
      </ActionButton>
      <Button disabled={disabled || team.length < 2} onClick={() => setOpen('retire')}>
        Retire
      </Button>
      <ActionButton
        operation="removeAgent"
        input={{ projectId, agentId }}
        confirm={{
          title: `Remove ${name}?`,
          text: 'Its unfinished tasks go back to the pool. Its runs stay readable.',
          verb: 'Remove',
        }}
        done={`${name} was removed.`}
        onDone={() => navigate({ to: '/projects/$projectId/team', params: { projectId }, replace: true })}
      >
        Remove
      </ActionButton>
      <Button look="primary" icon={Pencil} disabled={disabled} onClick={() => setOpen('edit')}>
        Edit
      </Button>
      {open === 'message' && <Message {...dialog} />}
      {open === 'retire' && team.length > 0 && <Retire {...dialog} />}
      {open === 'edit' && <AgentEditor agent={agent} onClose={dialog.onClose} />}
    </>
  );
}

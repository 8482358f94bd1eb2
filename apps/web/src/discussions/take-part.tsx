import type { Discussion } from '@muster/contracts';
import { type ReactNode, useState } from 'react';
import { useAction } from '../api/actions';
import { Dialog } from '../ui/dialog';
import { Checkbox, Field, Form, Select, Textarea } from '../ui/form';

interface Props {
  discussion: Discussion;
  onClose: () => void;
}

export function Contribute({ discussion: { projectId, id, status }, onClose }: Props): ReactNode {
  const [kind, setKind] = useState<'argument' | 'proposal'>('argument');
  const add = useAction('contributeToDiscussion', { showsOwnError: true, done: 'Added.', onDone: onClose });
  return (
    <Dialog title="Add to the discussion" description="Every later turn is shown it." onClose={onClose}>
      <Form
        action={add}
        verb="Add"
        onCancel={onClose}
        onSubmit={(read, data) =>
          add.mutate({
            projectId,
            discussionId: id,
            kind,
            text: read('text') ?? '',
            anotherRound: data.has('anotherRound') || undefined,
          })
        }
      >
        <Field name="text" label={`Your ${kind}`}>
          <Textarea required autoFocus />
        </Field>
        <Field name="kind" label="Add it as">
          <Select value={kind} onChange={({ target }) => setKind(target.value as typeof kind)}>
            <option value="argument">An argument</option>
            <option value="proposal">A proposal that they can vote for</option>
          </Select>
        </Field>
        {status === 'deadlocked' && (
          <Checkbox name="anotherRound" defaultChecked>
            Send it back for one more round
          </Checkbox>
        )}
      </Form>
    </Dialog>
  );
}

export function Decide({ discussion: { projectId, id }, onClose }: Props): ReactNode {
  const decide = useAction('decideDiscussion', { showsOwnError: true, onDone: onClose });
  return (
    <Dialog
      title="Decide in your own words"
      description="This ends the discussion, and later agents are told of the decision."
      onClose={onClose}
    >
      <Form
        action={decide}
        verb="Decide"
        onCancel={onClose}
        onSubmit={(read) => decide.mutate({ projectId, discussionId: id, text: read('text') ?? '' })}
      >
        <Field name="text" label="Your decision">
          <Textarea required autoFocus />
        </Field>
      </Form>
    </Dialog>
  );
}

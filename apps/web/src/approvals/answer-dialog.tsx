import { type Approval, canBePermanent, prefixesFor, quotedList, visibleLine } from '@muster/contracts';
import { type ReactNode, useState } from 'react';
import { useAction } from '../api/actions';
import { Dialog } from '../ui/dialog';
import { Checkbox, Field, Form, Input, Textarea } from '../ui/form';
import { wordsFor } from './words';

export type Answer = 'approve' | 'deny' | 'escalate';
type Reach = 'once' | 'prefix' | 'always' | 'own';

/** A grant keeps only the file or the agent that a request names. */
const COVERED: Partial<Record<Approval['operation'], string>> = {
  write_file: 'any change to this file',
  send_message: 'any message to this agent',
  spawn_agents: 'giving any work to these agents',
  create_agent: 'creating this agent with any definition',
};

export function reachesOf(approval: Approval): [Reach, string][] {
  const { operation, requestingAgentId, targetAgentId } = approval;
  const prefixes = prefixesFor(approval);
  const reaches: ([Reach, string] | false)[] = [
    ['once', 'This once'],
    canBePermanent(approval) && [
      'always',
      `From now on, ${COVERED[operation] ?? 'exactly this'} for ${targetAgentId}`,
    ],
    prefixes.length > 0 && ['prefix', `From now on, ${quotedList(prefixes)} for every agent of this project`],
    operation === 'run_command' &&
      requestingAgentId === targetAgentId && ['own', 'From now on, a prefix that I name, for every agent'],
  ];
  return reaches.filter((reach) => reach !== false);
}

interface Props {
  approval: Approval;
  answer: Answer;
  onClose: () => void;
}

export function AnswerDialog({ approval, answer, onClose }: Props): ReactNode {
  const [reach, setReach] = useState<Reach>('once');
  const words = wordsFor(approval);
  const { verb, label, hint, done } = {
    approve: {
      verb: approval.operation === 'continue_task' ? words.yes : 'Approve',
      label: words.note,
      hint: 'Optional.',
      done: 'Approved.',
    },
    deny: { verb: words.no, label: 'Reason', hint: words.afterNo, done: 'Denied.' },
    escalate: {
      verb: 'Escalate',
      label: 'Reason',
      hint: 'It goes to the next boss, or from the top to a person.',
      done: 'Passed on.',
    },
  }[answer];
  const action = useAction(answer, { done, onDone: onClose, showsOwnError: true });
  const reaches = answer === 'approve' ? reachesOf(approval) : [];
  return (
    <Dialog title={visibleLine(approval.summary)} onClose={onClose}>
      <Form
        action={action}
        verb={verb}
        look={answer === 'deny' ? 'danger' : 'primary'}
        onCancel={onClose}
        onSubmit={(read) =>
          action.mutate({
            projectId: approval.projectId,
            approvalId: approval.id,
            reason: read('reason'),
            ...(reach === 'always' && { permanent: true }),
            ...(reach === 'prefix' && { prefix: prefixesFor(approval) }),
            ...(reach === 'own' && { prefix: read('prefix') ?? '' }),
          })
        }
      >
        {reaches.length > 1 && (
          <fieldset className="flex min-w-0 flex-col gap-2 wrap-anywhere">
            <legend className="mb-2 font-medium">Allow it</legend>
            {reaches.map(([key, text]) => (
              <Checkbox
                key={key}
                type="radio"
                name="reach"
                checked={reach === key}
                onChange={() => setReach(key)}
              >
                {text}
              </Checkbox>
            ))}
          </fieldset>
        )}
        {reach === 'own' && (
          <Field name="prefix" label="Prefix" hint="The words that a command begins with.">
            <Input required className="font-mono" autoCapitalize="none" />
          </Field>
        )}
        <Field name="reason" label={label} hint={hint}>
          <Textarea rows={3} maxLength={2000} />
        </Field>
      </Form>
    </Dialog>
  );
}

import { type Approval, HUMAN } from '@muster/contracts';
import { Check } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { useAction } from '../api/actions';
import { Button } from '../ui/button';
import { type Answer, AnswerDialog, reachesOf } from './answer-dialog';
import { useSteady } from './use-steady';
import { wordsFor } from './words';

export function AnswerButtons({ approval }: { approval: Approval }): ReactNode {
  const [asked, ask] = useState<Answer>();
  const row = useRef<HTMLDivElement>(null);
  const isSteady = useSteady(row);
  const approve = useAction('approve', { done: 'Approved.' });
  const words = wordsFor(approval);
  const shared = {
    disabled: !approve.isAllowed,
    title: approve.isAllowed ? undefined : 'This needs the role operator.',
    className: 'max-sm:grow aria-disabled:opacity-70',
  };
  const more =
    approval.operation === 'continue_task'
      ? 'Give advice…'
      : reachesOf(approval).length > 1
        ? 'From now on…'
        : 'Approve with a note…';
  return (
    <div ref={row} className="flex flex-wrap gap-2">
      <Button
        {...shared}
        look="primary"
        icon={Check}
        className={`${shared.className} max-sm:w-full`}
        aria-disabled={!isSteady}
        isBusy={approve.isPending}
        onClick={() => isSteady && approve.mutate({ projectId: approval.projectId, approvalId: approval.id })}
      >
        {words.yes}
      </Button>
      <Button {...shared} onClick={() => ask('approve')}>
        {more}
      </Button>
      <Button {...shared} onClick={() => ask('deny')}>
        {words.no}…
      </Button>
      {approval.approverAgentId !== HUMAN && (
        <Button {...shared} onClick={() => ask('escalate')}>
          Escalate…
        </Button>
      )}
      {asked && <AnswerDialog approval={approval} answer={asked} onClose={() => ask(undefined)} />}
    </div>
  );
}

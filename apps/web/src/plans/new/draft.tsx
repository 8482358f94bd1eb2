import { DRAFT_LIMITS, lineOf, type PlanDraft, type PlanFile } from '@muster/contracts';
import { toYaml } from '@muster/plans';
import { useQuery } from '@tanstack/react-query';
import { Link, useNavigate } from '@tanstack/react-router';
import { LoaderCircle, Pencil, Play } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { useAction } from '../../api/actions';
import { ask, useApi } from '../../api/queries';
import { ActionButton } from '../../ui/action-button';
import { Button, buttonClasses } from '../../ui/button';
import { Field, Form, Textarea } from '../../ui/form';
import { Markdown } from '../../ui/markdown';
import { count, plural } from '../../ui/numbers';
import { Card } from '../../ui/page';
import { Loaded, Notice } from '../../ui/states';
import { Elapsed } from '../../ui/time';
import { PlanText } from './plan-text';
import { Preview } from './preview';
import { readText } from './read-text';

const POLL_MS = 1000;

function Drafting({
  draft: { projectId, runId, waitingFor, isBudgetReached, createdAt },
}: {
  draft: PlanDraft;
}): ReactNode {
  const steps = useApi('getRun', { projectId, runId }).data?.stepCount;
  return (
    <Card className="flex flex-wrap items-center gap-3 p-4">
      <LoaderCircle aria-hidden className="size-4 animate-spin text-accent" />
      <div className="min-w-40 flex-1">
        <p role="status" className="font-medium">
          {waitingFor ?? 'The planner is reading and drafting.'}
        </p>
        <p className="text-xs text-muted">
          <Elapsed from={createdAt} />
          {steps ? ` · ${plural(steps, 'step')}` : ''}
        </p>
      </div>
      {isBudgetReached && (
        <Link to="/settings/budgets" className={buttonClasses('primary')}>
          Raise the budget
        </Link>
      )}
      <ActionButton operation="cancelRun" input={{ projectId, runId }}>
        Stop
      </ActionButton>
    </Card>
  );
}

function Decision({ draft, drafted }: { draft: PlanDraft; drafted: PlanFile }): ReactNode {
  const { projectId } = draft;
  const navigate = useNavigate();
  const [edited, setEdited] = useState<string>();
  const read = useMemo(() => (edited === undefined ? undefined : readText(edited, 'plan.yaml')), [edited]);
  const plan = read ? (read.ok ? read.plan : undefined) : drafted;
  const accept = useAction('createPlan', {
    showsOwnError: true,
    onDone: ({ id: planId }) =>
      navigate({ to: '/projects/$projectId/plans/$planId', params: { projectId, planId }, replace: true }),
  });
  const revise = useAction('createDraft', {
    showsOwnError: true,
    onDone: ({ id }) => navigate({ to: '/plans/new', search: { project: projectId, draft: id } }),
  });
  return (
    <>
      {draft.notes && (
        <Notice tone={draft.draftedBy === 'rules' ? 'warn' : 'neutral'}>
          <Markdown text={draft.notes} />
        </Notice>
      )}
      {edited !== undefined && (
        <PlanText text={edited} faults={read?.ok === false ? read.faults : []} onChange={setEdited} />
      )}
      {plan && <Preview plan={plan} />}
      {accept.error && <Notice tone="bad">{accept.error.message}</Notice>}
      <div className="flex flex-wrap items-center justify-end gap-2">
        <p className="mr-auto text-muted">Read each command: it will run on your runners.</p>
        {edited === undefined ? (
          <Button icon={Pencil} onClick={() => setEdited(toYaml(drafted))}>
            Edit
          </Button>
        ) : (
          <Button onClick={() => setEdited(undefined)}>Discard my edits</Button>
        )}
        <Button
          look="primary"
          icon={Play}
          disabled={!plan || !accept.isAllowed}
          isBusy={accept.isPending || accept.isSuccess}
          onClick={() => plan && accept.mutate({ projectId, plan })}
        >
          Accept and start
        </Button>
      </div>
      <div className="border-t pt-5">
        <Form
          action={revise}
          look="plain"
          verb="Draft again"
          onSubmit={(field) =>
            revise.mutate({ projectId, revises: draft.id, feedback: field('feedback'), edited })
          }
        >
          <Field
            name="feedback"
            label="Or ask for changes"
            hint={edited !== undefined && 'Edits outside "tasks" are not carried over.'}
          >
            <Textarea
              required
              rows={2}
              maxLength={DRAFT_LIMITS.feedback}
              placeholder="Split the first task in two"
            />
          </Field>
        </Form>
      </div>
    </>
  );
}

export default function Draft({ projectId, draftId }: { projectId: string; draftId: string }): ReactNode {
  const query = useQuery({
    queryKey: ['getDraft', { projectId, draftId }],
    queryFn: ({ signal }) => ask('getDraft', { projectId, draftId }, { signal }),
    refetchInterval: ({ state }) => state.data?.status === 'drafting' && POLL_MS,
  });
  return (
    <Loaded query={query}>
      {(draft) => (
        <>
          <div className="border-l-2 border-line-strong pl-3">
            <p className="wrap-anywhere">{lineOf(draft.description, 600)}</p>
            <p className="mt-1 flex gap-3 text-xs text-muted">
              <Link
                to="/projects/$projectId/runs/$runId"
                params={{ projectId, runId: draft.runId }}
                className="link"
              >
                The planner’s transcript
              </Link>
              {draft.revises && (
                <Link to="/plans/new" search={{ project: projectId, draft: draft.revises }} className="link">
                  The draft before
                </Link>
              )}
              {draft.spent.tokens > 0 && `${count(draft.spent.tokens)} tokens`}
            </p>
          </div>
          {draft.status === 'drafting' && <Drafting draft={draft} />}
          {draft.plan && <Decision draft={draft} drafted={draft.plan} />}
          {(draft.status === 'failed' || draft.status === 'cancelled') && (
            <Notice
              tone={draft.status === 'failed' ? 'bad' : 'neutral'}
              action={
                <Link to="/plans/new" search={{ project: projectId }} className="shrink-0 underline">
                  Start again
                </Link>
              }
            >
              {draft.error ?? 'The drafting was stopped.'}
            </Notice>
          )}
        </>
      )}
    </Loaded>
  );
}

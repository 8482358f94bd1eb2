import { isRunFinished, type Run } from '@muster/contracts';
import { useNavigate } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useAction } from '../api/actions';
import { useApi } from '../api/queries';
import { Composer } from './composer';
import { RunLink } from './links';

/** A message to a run under way, or the prompt that resumes a finished one. What is typed survives the run's end. */
export function RunComposer({ run }: { run: Run }): ReactNode {
  const { projectId, id: runId, sessionId, status } = run;
  const navigate = useNavigate();
  const send = useAction('sendMessage', {
    done: 'Sent. The agent reads it at its next step.',
    showsOwnError: true,
  });
  const resume = useAction('resumeRun', {
    showsOwnError: true,
    onDone: ({ id }) =>
      navigate({ to: '/projects/$projectId/runs/$runId', params: { projectId, runId: id } }),
  });
  const latest = useApi('listRuns', { projectId, sessionId, limit: 1 }).data?.items[0];
  if (latest && latest.id !== runId)
    return (
      <p className="shrink-0 border-t px-4 py-3 text-center text-muted">
        The conversation goes on in{' '}
        <RunLink projectId={projectId} runId={latest.id}>
          a later run
        </RunLink>
        .
      </p>
    );
  return isRunFinished(status) ? (
    <Composer
      label="Say how to go on"
      verb="Resume"
      mayBeEmpty
      action={resume}
      onSend={(text, options) => resume.mutate({ projectId, runId, prompt: text || undefined }, options)}
    />
  ) : (
    <Composer
      label="Message the agent"
      verb="Send"
      action={send}
      onSend={(body, options) => send.mutate({ projectId, runId, body }, options)}
    />
  );
}

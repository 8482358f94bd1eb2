import {
  type Approval,
  fateOf,
  HUMAN,
  isApprovalOpen,
  lineOf,
  visible,
  visibleLine,
} from '@muster/contracts';
import { Link } from '@tanstack/react-router';
import { FileDiff } from 'lucide-react';
import type { ReactNode } from 'react';
import { buttonClasses } from '../ui/button';
import { Badge, sentenceCase, StatusIcon } from '../ui/status';
import { When } from '../ui/time';
import { AnswerButtons } from './answer-buttons';
import { Parameters } from './parameters';

const PURPOSE_LENGTH = 300;

function Origin({ approval }: { approval: Approval }): ReactNode {
  const { projectId, planId, taskId, taskKey, runId, requestingAgentId: agentId, createdAt } = approval;
  return (
    <p className="flex flex-wrap gap-x-3 gap-y-1 text-xs leading-6 text-muted wrap-anywhere [&>a]:underline [&>a]:decoration-line-strong [&>a]:underline-offset-2 [&>a:hover]:text-ink">
      <span>
        Asked <When at={createdAt} /> in {projectId}
        {approval.approverAgentId !== HUMAN && `, of ${approval.approverAgentId}`}
      </span>
      {agentId && (
        <Link to="/projects/$projectId/team/$agentId" params={{ projectId, agentId }}>
          Agent {agentId}
        </Link>
      )}
      {taskId && (
        <Link to="/projects/$projectId/tasks/$taskId" params={{ projectId, taskId }}>
          Task {visibleLine(taskKey ?? '')}
        </Link>
      )}
      {planId && (
        <Link to="/projects/$projectId/plans/$planId" params={{ projectId, planId }}>
          Its plan
        </Link>
      )}
      {runId && (
        <Link to="/projects/$projectId/runs/$runId" params={{ projectId, runId }}>
          Its run
        </Link>
      )}
    </p>
  );
}

/** A request with all that decides what will happen, and its answers. Give it the approval's id as its key. */
export function ApprovalCard({ approval }: { approval: Approval }): ReactNode {
  const { id, projectId, taskId, operation, status, urgency, escalations, resolvedAt } = approval;
  const summary = visibleLine(approval.summary);
  const { originalRequest, parameters } = approval.operationDetails;
  const [purpose] = originalRequest.trim().split('\n\n');
  const isOpen = isApprovalOpen(status);
  return (
    <article aria-label={summary} className="flex min-w-0 flex-col gap-3 rounded-lg border bg-raised p-4">
      <div>
        <div className="flex items-start justify-between gap-3">
          <Link
            to="/projects/$projectId/approvals/$approvalId"
            params={{ projectId, approvalId: id }}
            className="min-w-0 font-semibold wrap-anywhere hover:underline"
          >
            {summary}
          </Link>
          {urgency !== 'normal' && (
            <Badge tone={urgency === 'critical' ? 'bad' : 'warn'}>{sentenceCase(urgency)}</Badge>
          )}
        </div>
        <Origin approval={approval} />
      </div>
      {purpose && purpose !== approval.summary && (
        <p className="text-muted wrap-anywhere">For: {visible(lineOf(purpose, PURPOSE_LENGTH))}</p>
      )}
      {escalations.map(({ from, by, reason }, at) => (
        <p key={at} className="border-l-2 border-warn pl-3 wrap-anywhere">
          <span className="text-muted">
            {by === from ? `${from} passed it on` : `${by} took it from ${from}`}:
          </span>{' '}
          {visibleLine(reason)}
        </p>
      ))}
      <Parameters approval={approval} />
      {operation === 'merge_task' && taskId && Boolean(parameters.commit) && (
        <Link
          to="/projects/$projectId/tasks/$taskId"
          params={{ projectId, taskId }}
          search={{ tab: 'diff' }}
          className={`${buttonClasses()} self-start`}
        >
          <FileDiff aria-hidden className="size-3.5" />
          Read the diff
        </Link>
      )}
      {/* As tall as its buttons, so that an answer moves nothing below it. */}
      <div className="flex min-h-8 flex-col justify-center max-sm:min-h-18 pointer-coarse:min-h-11 max-sm:pointer-coarse:min-h-24">
        {isOpen ? (
          <AnswerButtons key={id} approval={approval} />
        ) : (
          <p className="flex items-center gap-2">
            <StatusIcon status={status} />
            <span className="min-w-0 wrap-anywhere first-letter:uppercase">{fateOf(approval)}</span>
            {resolvedAt && (
              <span className="text-muted">
                <When at={resolvedAt} />
              </span>
            )}
          </p>
        )}
      </div>
    </article>
  );
}

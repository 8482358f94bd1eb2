import { isFinished, isWorthShowing, type Plan } from '@muster/contracts';
import { useParams } from '@tanstack/react-router';
import { Ban, Pause, Play, RotateCcw } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { useSearchParam } from '../api/url';
import { TaskPanel } from '../tasks/task-panel';
import { ActionButton } from '../ui/action-button';
import { classes } from '../ui/classes';
import { Page } from '../ui/page';
import { Loaded } from '../ui/states';
import { Status } from '../ui/status';
import { useTabs } from '../ui/tabs';
import { PlanGraph } from './graph/graph';
import { PlanFacts } from './plan-facts';
import { shapeOf, signatureOf } from './shape';
import { TaskList } from './task-list';
import { Timeline } from './timeline';
import { usePlan } from './use-plan';

const VIEWS = { graph: PlanGraph, timeline: Timeline, list: TaskList };
const CANCELLING = {
  title: 'Cancel this plan?',
  text: 'Work under way is stopped, and unfinished tasks are cancelled. Completed tasks stay completed.',
  verb: 'Cancel the plan',
};

function PlanActions({ plan: { projectId, id: planId, status, tasks } }: { plan: Plan }): ReactNode {
  const input = { projectId, planId };
  const canRetry =
    status === 'failed' || status === 'cancelled' || tasks.some((task) => task.status === 'failed');
  return (
    <>
      {canRetry && (
        <ActionButton
          operation="retryPlan"
          input={input}
          icon={RotateCcw}
          done="Its failed and cancelled tasks run again."
        >
          Retry
        </ActionButton>
      )}
      {status === 'running' && (
        <ActionButton
          operation="pausePlan"
          input={input}
          icon={Pause}
          done="Paused. Attempts under way will finish."
        >
          Pause
        </ActionButton>
      )}
      {status === 'paused' && (
        <ActionButton operation="resumePlan" input={input} icon={Play} look="primary">
          Resume
        </ActionButton>
      )}
      {!isFinished(status) && (
        <ActionButton operation="cancelPlan" input={input} icon={Ban} confirm={CANCELLING}>
          Cancel
        </ActionButton>
      )}
    </>
  );
}

function Workspace({ plan, view }: { plan: Plan; view: keyof typeof VIEWS }): ReactNode {
  const [chosenId, choose] = useSearchParam('task');
  // A checkpoint is part of the order even before it has run.
  const tasks = useMemo(
    () => [...plan.tasks, ...plan.steps.filter((step) => step.kind === 'checkpoint' || isWorthShowing(step))],
    [plan],
  );
  const signature = signatureOf(tasks);
  const [known, setKnown] = useState(() => ({ signature, shape: shapeOf(tasks) }));
  if (known.signature !== signature) {
    setKnown({ signature, shape: shapeOf(tasks) });
    return null;
  }
  const View = VIEWS[view];
  return (
    <div className="flex min-h-0 flex-1">
      <div className={classes('@container flex min-w-0 flex-1 flex-col', chosenId && 'max-lg:hidden')}>
        <View tasks={tasks} shape={known.shape} chosenId={chosenId} choose={choose} />
      </div>
      {chosenId && (
        <TaskPanel
          key={chosenId}
          projectId={plan.projectId}
          taskId={chosenId}
          onClose={() => choose(undefined)}
        />
      )}
    </div>
  );
}

export function PlanView(): ReactNode {
  const { projectId, planId } = useParams({ from: '/projects/$projectId/plans/$planId' });
  const query = usePlan(projectId, planId);
  const [view, tabs] = useTabs('view', { graph: 'Graph', timeline: 'Timeline', list: 'List' });
  const plan = query.data;
  return (
    <Page
      fills
      title={plan?.name ?? 'Plan'}
      trail={[{ label: 'Plans', link: { to: '/plans' } }]}
      badge={plan && <Status status={plan.status} />}
      actions={plan && <PlanActions plan={plan} />}
      toolbar={
        plan && (
          <>
            {tabs}
            <PlanFacts plan={plan} />
          </>
        )
      }
    >
      <Loaded query={query}>{(loaded) => <Workspace plan={loaded} view={view} />}</Loaded>
    </Page>
  );
}

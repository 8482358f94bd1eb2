import { isFinished, type Task } from '@muster/contracts';
import { Ban, RotateCcw, UserRound } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useAction, useIsAllowed } from '../api/actions';
import { useAll } from '../api/queries';
import { ActionButton } from '../ui/action-button';
import { AgentSelect } from '../ui/agent-select';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Field, Form } from '../ui/form';
import { Loaded } from '../ui/states';

const CANCELLING = {
  title: 'Cancel this task?',
  text: 'Its work is stopped, and tasks that wait for it cannot start.',
  verb: 'Cancel the task',
};

function AssignDialog({ task, onClose }: { task: Task; onClose: () => void }): ReactNode {
  const agents = useAll('listAgents', { projectId: task.projectId });
  const assign = useAction('assignTask', { showsOwnError: true, onDone: onClose });
  return (
    <Dialog
      title="Assign this task"
      description="An attempt under way is stopped, and the new agent starts on it."
      onClose={onClose}
    >
      <Loaded query={agents}>
        {(all) => (
          <Form
            action={assign}
            verb="Assign"
            onCancel={onClose}
            onSubmit={(read) =>
              assign.mutate({
                projectId: task.projectId,
                taskId: task.id,
                assignee: read('assignee') ?? null,
              })
            }
          >
            <Field
              name="assignee"
              label="Agent"
              hint={all.length === 0 && 'This project has no agents yet. Add one under Team.'}
            >
              <AgentSelect projectId={task.projectId} initial={task.agent ?? undefined} none="Nobody" />
            </Field>
          </Form>
        )}
      </Loaded>
    </Dialog>
  );
}

export function TaskActions({ task }: { task: Task }): ReactNode {
  const [isAssigning, setIsAssigning] = useState(false);
  const mayAssign = useIsAllowed('assignTask');
  const input = { projectId: task.projectId, taskId: task.id };
  if (task.status === 'completed') return null;
  return (
    <>
      {(task.kind === 'task' || task.kind === 'repair') && (
        <Button icon={UserRound} disabled={!mayAssign} onClick={() => setIsAssigning(true)}>
          Assign
        </Button>
      )}
      {(isFinished(task.status) || task.isAttached) && (
        <ActionButton operation="retryTask" input={input} icon={RotateCcw}>
          Retry task
        </ActionButton>
      )}
      {!isFinished(task.status) && (
        <ActionButton operation="cancelTask" input={input} icon={Ban} confirm={CANCELLING}>
          Cancel task
        </ActionButton>
      )}
      {isAssigning && <AssignDialog task={task} onClose={() => setIsAssigning(false)} />}
    </>
  );
}

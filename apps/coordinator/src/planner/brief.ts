import {
  DEFAULT_DRAFT_BUDGET,
  DRAFT_LIMITS,
  type DraftRequest,
  type Fault,
  MusterError,
} from '@muster/contracts';
import type { RunOrder, StoredRun } from '../runs/run-row';

/** What a draft was asked to be. */
export interface Brief extends Omit<DraftRequest, 'projectId' | 'description' | 'feedback' | 'edited'> {
  description: string;
  /** On each draft before it, oldest first. */
  feedback: string[];
}

/** A draft has no table: it is a view of the planner's run, whose request keeps the brief. */
export interface DraftOrder extends RunOrder {
  brief: Brief;
}

export function briefOf(run: StoredRun | undefined): Brief | undefined {
  return (run?.request as Partial<DraftOrder> | undefined)?.brief;
}

function faultsOf({ description, revises, feedback, edited }: DraftRequest, earlier?: Brief): Fault[] {
  const rules: [isBroken: unknown, path: string, message: string][] = [
    [!revises && !description, 'description', 'This field is required.'],
    [!revises && (feedback ?? edited), 'revises', 'Name the draft that is to be changed.'],
    [revises && !feedback, 'feedback', 'Say what to change.'],
    [
      (earlier?.feedback.length ?? 0) >= DRAFT_LIMITS.revisions,
      'revises',
      `A draft is revised at most ${DRAFT_LIMITS.revisions} times. Edit its plan, or start a new one.`,
    ],
  ];
  return rules.filter(([isBroken]) => isBroken).map(([, path, message]) => ({ path, message }));
}

/** `earlier` is the brief of the draft that is revised, with what is left of its budget. */
export function briefFor(request: DraftRequest, earlier?: Brief): Brief {
  const faults = faultsOf(request, earlier);
  if (faults.length > 0) throw MusterError.fromFaults(faults);
  const { projectId: _, edited: __, feedback, budget, ...given } = request;
  return {
    description: '',
    ...earlier,
    ...given,
    budget: { ...DEFAULT_DRAFT_BUDGET, ...earlier?.budget, ...budget },
    feedback: [...(earlier?.feedback ?? []), ...(feedback ? [feedback] : [])],
  };
}

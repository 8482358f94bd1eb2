import type { PlanFileInput } from '@muster/contracts';
import { WITNESS_TIMEOUT_SECONDS } from '../faults/scenarios';
import type { Ledger } from './ledger';
import { BUDGET_TOKENS, GATED_TASK, outputOf } from './terms';

type Task = PlanFileInput['tasks'][number];

/** Enough that only a defect fails a task. The checker says which failures a fault excuses. */
const defaults = { retries: 8 };

/** Writes the plans that clients submit. */
export class Plans {
  constructor(
    private readonly ledger: Ledger,
    private readonly repo: string,
  ) {}

  commands(name: string): PlanFileInput {
    const tasks: Task[] = [
      this.task(name, 'first', 'sleep 0.3'),
      { ...this.task(name, 'slow', 'sleep 3'), dependsOn: 'first' },
      { ...this.task(name, GATED_TASK, 'sleep 1'), dependsOn: 'first', approval: 'before' },
      { ...this.task(name, 'last', 'true'), dependsOn: ['slow', GATED_TASK] },
    ];
    return { name, defaults, tasks };
  }

  merges(name: string): PlanFileInput {
    const value = "$(echo $(sort ./*.mark) | tr ' ' ,)";
    const verify = `sleep 0.3; ${this.ledger.command({ what: 'check', plan: name, key: 'tree', value })}`;
    const task = (id: string): Task => this.task(name, id, `echo $mark >> ${id}.mark; sleep 0.5`);
    const tasks = [task('left'), task('right'), { ...task('last'), dependsOn: ['left', 'right'] }];
    return { name, repo: this.repo, defaults: { ...defaults, verify }, tasks };
  }

  agents(name: string): PlanFileInput {
    return { name, defaults, tasks: [{ id: 'lead', agent: 'lead', prompt: `<${name} lead>` }] };
  }

  /** Its agents never finish, so only the budget stops them. */
  spender(name: string): PlanFileInput {
    const tasks = ['one', 'two'].map((id) => ({ id, agent: 'spender', prompt: `<${name} spend>` }));
    return { name, defaults, budget: { tokens: BUDGET_TOKENS }, tasks };
  }

  /** Works until the file `gate` exists. */
  witness(name: string, gate: string): PlanFileInput {
    const task = this.task(name, 'witness', `until [ -e '${gate}' ]; do sleep 0.2; done`);
    return { name, defaults, tasks: [{ ...task, timeout: WITNESS_TIMEOUT_SECONDS }] };
  }

  canary(name: string): PlanFileInput {
    return { name, defaults, tasks: [this.task(name, 'canary', 'true')] };
  }

  private task(plan: string, key: string, work: string): Task {
    const [began, wentOn, ended] = outputOf('$mark').split('\n');
    const note = (what: 'start' | 'end'): string => this.ledger.command({ what, plan, key, value: '$mark' });
    const steps = [
      'set -e',
      'read mark < /proc/sys/kernel/random/uuid',
      note('start'),
      `echo ${began}`,
      work,
      `echo ${wentOn}`,
      note('end'),
      `echo ${ended}`,
    ];
    return { id: key, command: steps.join('\n') };
  }
}

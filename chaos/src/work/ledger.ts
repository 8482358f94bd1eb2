import { appendFileSync, readFileSync } from 'node:fs';
import type { LedgerLine } from '../check/evidence';

/** The file in which tasks, the model and the approver note what they really did. */
export class Ledger {
  constructor(readonly path: string) {
    appendFileSync(path, '');
  }

  add({ what, plan, key, value }: LedgerLine): void {
    appendFileSync(this.path, `${what} ${plan} ${key} ${value}\n`);
  }

  /** The shell command that adds a line. The shell expands its fields. */
  command({ what, plan, key, value }: LedgerLine): string {
    return `echo "${what} ${plan} ${key} ${value}" >> '${this.path}'`;
  }

  read(): LedgerLine[] {
    const lines = readFileSync(this.path, 'utf8').split('\n').slice(0, -1);
    return lines.map((line) => {
      const [what, plan = '', key = '', value = ''] = line.split(' ');
      return { what: what as LedgerLine['what'], plan, key, value };
    });
  }
}

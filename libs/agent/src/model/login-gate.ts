import {
  type Failure,
  type Lease,
  type Login,
  type LoginRefusal,
  type LoginVerdict,
  type RefusalVerdict,
  type RunnerInput,
} from '@muster/contracts';
import { createHash } from 'node:crypto';

type Question<Name extends 'checkLogin' | 'confirmLogin' | 'reportRefusal'> = Omit<
  RunnerInput<Name>,
  keyof Lease
>;

/** Where holds are kept. */
export interface HoldDesk {
  ask(operation: 'checkLogin', input: Question<'checkLogin'>): Promise<LoginVerdict>;
  ask(operation: 'confirmLogin', input: Question<'confirmLogin'>): Promise<unknown>;
  ask(operation: 'reportRefusal', input: Question<'reportRefusal'>): Promise<RefusalVerdict>;
}

export function fingerprintOf(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex');
}

/** Stands between a run and its login, which other runs share. */
export class LoginGate {
  private isOnTrial = false;

  constructor(
    private readonly desk: HoldDesk,
    private readonly login: Login,
  ) {}

  /** It was turned away before, or another run was, and the model has not answered since. */
  get isInDoubt(): boolean {
    return this.isOnTrial;
  }

  /** Why the run must be suspended rather than use the login now, if it must. */
  async check(): Promise<string | undefined> {
    const verdict = await this.desk.ask('checkLogin', { login: this.login });
    if (verdict.status === 'held') return verdict.reason;
    this.isOnTrial = verdict.isOnTrial;
    return undefined;
  }

  /** The model has answered, so those that wait for this run's trial may follow. */
  async confirm(): Promise<void> {
    if (!this.isOnTrial) return;
    this.isOnTrial = false;
    await this.desk.ask('confirmLogin', { login: this.login });
  }

  /** Gives why the run must be suspended, or else what it fails with. */
  async report(refusal: Omit<LoginRefusal, 'message'>, failure: Failure): Promise<string | Failure> {
    const verdict = await this.desk.ask('reportRefusal', {
      ...refusal,
      message: failure.message,
      login: this.login,
    });
    if (verdict.status === 'held') return verdict.reason;
    return verdict.reason
      ? { reason: 'provider_limit', message: `${failure.message} ${verdict.reason}` }
      : failure;
  }
}

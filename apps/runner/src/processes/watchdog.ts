import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { MARK_VARIABLE, SYSTEM_PATH } from './process-table';

const PULSE_MS = 1000;

/**
 * Reads `alive SECONDS GROUP...` lines, merged with its own ticks, which stop while the machine sleeps.
 * It is a shell script because that costs a tenth of the memory of a second Node process.
 */
const SCRIPT = String.raw`
trap '' HUP INT TERM PIPE
mark="${MARK_VARIABLE}=$1."
marked() {
  if [ -r /proc/self/environ ]; then grep -lsF "$mark" /proc/[0-9]*/environ | cut -d/ -f3
  else ps -AEww -o pid=,command= | grep -F "$mark" | awk '{ print $1 }'; fi
}
reap() {
  for group in $groups; do kill -s KILL -- "-$group"; done
  for pid in $(marked); do kill -s KILL -- "-$pid" "$pid"; done
  groups=
}
exec 3>&1
{ while sleep 1 && echo tick; do :; done & cat; echo gone; } | {
  limit=30 silent=0 groups=
  while read -r word seconds list; do
    case $word in
      alive) limit=$seconds silent=0 groups=$list ;;
      tick) silent=$((silent + 1))
        if [ -n "$groups" ] && [ "$silent" -gt "$limit" ]; then echo frozen >&3; reap; fi ;;
      gone) break ;;
    esac
  done
  reap
  kill -s KILL -- "-$$"
}
`;

export interface WatchdogOptions {
  /** The start of the mark of every process that it is to kill. */
  mark: string;
  /** How long the runner may be frozen. */
  limitSeconds(): number;
  /** Called when the runner goes on after a freeze in which its processes were killed. */
  onKilled(): void;
}

/** A helper process that kills the runner's tasks when the runner dies, or stays frozen for too long. */
export class Watchdog {
  private child?: ChildProcess;
  private groups: readonly number[] = [];
  private readonly pulses = setInterval(() => this.pulse(), PULSE_MS).unref();

  constructor(private readonly options: WatchdogOptions) {
    this.pulse();
  }

  guard(groups: readonly number[]): void {
    this.groups = groups;
    this.report();
  }

  /** Kills whatever tasks have left running, and ends the helper. */
  async close(): Promise<void> {
    clearInterval(this.pulses);
    const { child } = this;
    this.child = undefined;
    if (!child) return;
    child.stdin?.end();
    await once(child, 'exit', { signal: AbortSignal.timeout(PULSE_MS) }).catch(() => child.unref());
  }

  private pulse(): void {
    this.child ??= this.start();
    this.report();
  }

  private report(): void {
    const seconds = Math.ceil(this.options.limitSeconds() + PULSE_MS / 1000);
    this.child?.stdin?.write(`alive ${seconds} ${this.groups.join(' ')}\n`);
  }

  private start(): ChildProcess {
    const child = spawn('/bin/sh', ['-c', SCRIPT, 'muster-watchdog', this.options.mark], {
      cwd: '/',
      env: { PATH: SYSTEM_PATH },
      detached: true,
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    const replace = (): void => {
      if (this.child === child) this.child = undefined;
    };
    child.on('error', replace).on('exit', replace);
    child.stdin?.on('error', () => undefined);
    child.stdout?.on('data', () => this.options.onKilled());
    return child;
  }
}

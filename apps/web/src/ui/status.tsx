import {
  Circle,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CirclePause,
  CircleSlash,
  CircleX,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { classes } from './classes';
import { FILL, TEXT, TINT, type Tone } from './tones';

const KINDS: [statuses: string, tone: Tone, icon: LucideIcon][] = [
  ['completed approved decided delivered succeeded online active enabled ready ok', 'good', CircleCheck],
  ['running in-progress claimed working busy open drafting starting', 'accent', CircleDot],
  ['paused waiting escalated deadlocked draining held stuck', 'warn', CirclePause],
  ['failed denied error', 'bad', CircleX],
  ['cancelled withdrawn offline stopped archived revoked expired skipped disabled', 'neutral', CircleSlash],
  ['blocked', 'neutral', CircleDashed],
];

/** One look for each status, whatever has it. */
export function lookOf(status: string): { tone: Tone; Icon: LucideIcon } {
  const [, tone = 'neutral', Icon = Circle] =
    KINDS.find(([statuses]) => statuses.split(' ').includes(status)) ?? [];
  return { tone, Icon };
}

/** Such as "In progress" for "in-progress". */
export function sentenceCase(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1).replace(/[-_]/g, ' ');
}

export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span
      className={classes(
        'inline-flex h-5 shrink-0 items-center gap-1 rounded-full px-2 text-xs font-medium whitespace-nowrap',
        TEXT[tone],
        TINT[tone],
      )}
    >
      {children}
    </span>
  );
}

export function Status({ status }: { status: string }): ReactNode {
  const { tone, Icon } = lookOf(status);
  return (
    <Badge tone={tone}>
      <Icon aria-hidden className="-ml-0.5 size-3" />
      {sentenceCase(status)}
    </Badge>
  );
}

export function StatusIcon({ status }: { status: string }): ReactNode {
  const { tone, Icon } = lookOf(status);
  return (
    <Icon
      role="img"
      aria-label={sentenceCase(status)}
      aria-hidden={false}
      className={classes('size-3.5 shrink-0', TEXT[tone])}
    />
  );
}

export function Meter({
  label,
  value,
  max,
  tone = 'accent',
}: {
  label: string;
  value: number;
  max: number;
  tone?: Tone;
}): ReactNode {
  const percent = max > 0 ? Math.min(100, Math.round((100 * value) / max)) : 0;
  return (
    <div
      role="progressbar"
      aria-label={label}
      aria-valuenow={percent}
      className="h-1.5 w-full min-w-12 overflow-hidden rounded-full bg-line"
    >
      <div
        className={classes('h-full rounded-full transition-[width]', FILL[tone])}
        style={{ width: `${percent}%` }}
      />
    </div>
  );
}

import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { classes } from './classes';

const LOOKS = {
  primary: 'bg-accent-solid text-on-solid shadow-xs not-disabled:hover:brightness-110',
  plain: 'border border-line-strong bg-raised shadow-xs not-disabled:hover:bg-hover',
  quiet: 'text-muted not-disabled:hover:bg-hover not-disabled:hover:text-ink',
  danger: 'bg-bad-solid text-on-solid shadow-xs not-disabled:hover:brightness-110',
};
export type Look = keyof typeof LOOKS;

/** Also for a link that should look like a button. */
export function buttonClasses(look: Look = 'plain', isSquare = false): string {
  return classes(
    'inline-flex h-8 shrink-0 items-center justify-center gap-1.5 rounded-md font-medium whitespace-nowrap transition disabled:opacity-50 pointer-coarse:h-11',
    isSquare ? 'aspect-square' : 'px-3',
    LOOKS[look],
  );
}

export interface ButtonProps extends ComponentProps<'button'> {
  look?: Look;
  icon?: LucideIcon;
  /** The name of a button that has only an icon. */
  label?: string;
  isBusy?: boolean;
}

export function Button({
  look,
  icon,
  label,
  isBusy,
  disabled,
  className,
  children,
  ...rest
}: ButtonProps): ReactNode {
  const Icon = isBusy ? LoaderCircle : icon;
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      disabled={disabled || isBusy}
      className={classes(buttonClasses(look, !children), className)}
      {...rest}
    >
      {Icon && <Icon aria-hidden className={classes('size-3.5', isBusy && 'animate-spin')} />}
      {children}
    </button>
  );
}

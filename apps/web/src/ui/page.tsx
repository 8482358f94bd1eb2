import { Link, type LinkProps } from '@tanstack/react-router';
import { ChevronRight } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { classes } from './classes';

interface PageProps {
  title: string;
  /** The views above it. */
  trail?: { label: string; link: LinkProps }[];
  /** Beside the title, such as a status. */
  badge?: ReactNode;
  actions?: ReactNode;
  /** Tabs and filters, under the title. */
  toolbar?: ReactNode;
  /** The content fills the rest of the screen, with no padding, and does its own scrolling. */
  fills?: boolean;
  children: ReactNode;
}

export function Page({ title, trail = [], badge, actions, toolbar, fills, children }: PageProps): ReactNode {
  useEffect(() => {
    document.title = `${title} · Muster`;
  }, [title]);
  return (
    <>
      <header className="flex min-h-13 shrink-0 flex-wrap items-center gap-x-4 gap-y-2 border-b px-4 py-2 md:px-6">
        <div className={classes('flex min-w-0 flex-1 items-center gap-1.5', badge ? 'basis-72' : 'basis-40')}>
          {trail.map(({ label, link }) => (
            <span
              key={label}
              className="flex shrink-0 items-center gap-1.5 text-muted max-sm:not-last-of-type:hidden"
            >
              <Link {...link} className="max-w-40 truncate hover:text-ink">
                {label}
              </Link>
              <ChevronRight aria-hidden className="size-3.5" />
            </span>
          ))}
          <h1 className="mr-1 truncate text-[0.9375rem] font-semibold" title={title}>
            {title}
          </h1>
          {badge && <div className="flex shrink-0 gap-1.5">{badge}</div>}
        </div>
        {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
      </header>
      {toolbar && (
        <div className="flex shrink-0 flex-wrap items-center gap-2 border-b px-4 py-2 md:px-6">{toolbar}</div>
      )}
      <div
        className={classes('relative min-h-0 flex-1', fills ? 'flex flex-col' : 'overflow-auto')}
        tabIndex={fills ? undefined : 0}
      >
        {fills ? (
          children
        ) : (
          <div className="mx-auto flex max-w-6xl flex-col gap-6 p-4 md:p-6">{children}</div>
        )}
      </div>
    </>
  );
}

/** A titled part of a page. */
export function Section({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="flex min-w-0 flex-col gap-2.5">
      <div className="flex min-h-5 items-center justify-between gap-3">
        <h2 className="font-semibold">{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

export function Card({ className, children }: { className?: string; children: ReactNode }): ReactNode {
  return <div className={classes('min-w-0 rounded-lg border bg-raised', className)}>{children}</div>;
}

/** Labels and values. Those with no value are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-6 gap-y-2">
      {Object.entries(facts)
        .filter(([, value]) => Boolean(value) || value === 0)
        .map(([label, value]) => (
          <div key={label} className="contents">
            <dt className="text-muted">{label}</dt>
            <dd className="wrap-anywhere">{value}</dd>
          </div>
        ))}
    </dl>
  );
}

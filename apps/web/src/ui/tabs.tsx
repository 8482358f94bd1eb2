import { Link, type LinkProps } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useSearchParam } from '../api/url';

const BAR = 'flex max-w-full gap-1 overflow-x-auto';
const TAB =
  'flex h-8 items-center rounded-md px-2.5 font-medium whitespace-nowrap text-muted -outline-offset-2 hover:text-ink aria-[current]:bg-hover aria-[current]:text-ink pointer-coarse:h-11';

/** Views that have paths of their own. */
export function LinkTabs({
  label,
  tabs,
}: {
  label: string;
  tabs: { label: string; link: LinkProps }[];
}): ReactNode {
  return (
    <nav aria-label={label} className={BAR}>
      {tabs.map((tab) => (
        <Link key={tab.label} {...tab.link} className={TAB}>
          {tab.label}
        </Link>
      ))}
    </nav>
  );
}

/** A choice that is kept in the query string under `name`. The first is the default. Gives it, and its tabs. */
export function useTabs<Key extends string>(name: string, labels: Record<Key, ReactNode>): [Key, ReactNode] {
  const [asked, choose] = useSearchParam(name);
  const keys = Object.keys(labels) as [Key, ...Key[]];
  const chosen = keys.find((key) => key === asked) ?? keys[0];
  const tabs = (
    <div role="group" aria-label={name} className={BAR}>
      {keys.map((key) => (
        <button
          key={key}
          type="button"
          aria-current={key === chosen || undefined}
          className={TAB}
          onClick={() => choose(key === keys[0] ? undefined : key)}
        >
          {labels[key]}
        </button>
      ))}
    </div>
  );
  return [chosen, tabs];
}

import type { ReactNode } from 'react';

const takeFocus = (element: HTMLElement | null): void => element?.focus();

/** The buttons at the top of a panel. The row takes the first focus, so that a second Enter presses none of them. */
export function PanelActions({ children }: { children: ReactNode }): ReactNode {
  return (
    <div ref={takeFocus} tabIndex={-1} className="flex flex-wrap gap-2 outline-none">
      {children}
    </div>
  );
}

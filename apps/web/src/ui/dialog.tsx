import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { type ReactNode, useRef, useState } from 'react';
import { Button } from './button';
import { classes } from './classes';

const PLACES = {
  centre: 'top-[8vh] left-1/2 max-h-[84vh] w-[min(32rem,100vw-1.5rem)] -translate-x-1/2 rounded-xl border',
  wide: 'top-[8vh] left-1/2 max-h-[84vh] w-[min(48rem,100vw-1.5rem)] -translate-x-1/2 rounded-xl border',
  right: 'inset-y-0 right-0 w-[min(44rem,100vw)] border-l',
  left: 'inset-y-0 left-0 w-64 border-r',
};

interface Props {
  title: string;
  description?: string;
  place?: keyof typeof PLACES;
  /** Only screen readers get the title, and the content has no padding. */
  isBare?: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is rendered. */
export function Dialog({
  title,
  description,
  place = 'centre',
  isBare,
  onClose,
  children,
}: Props): ReactNode {
  const content = useRef<HTMLDivElement>(null);
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-40 animate-appear bg-veil" />
        <Radix.Content
          {...(!description && { 'aria-describedby': undefined })}
          ref={content}
          // A stray click must not discard what has been typed.
          onInteractOutside={(event) =>
            content.current?.querySelector('form :is(input, textarea)') && event.preventDefault()
          }
          onCloseAutoFocus={() => opener?.focus()}
          className={classes(
            'fixed z-40 flex animate-appear flex-col overflow-auto bg-raised shadow-2xl outline-none',
            !isBare && 'gap-4 p-5',
            PLACES[place],
          )}
        >
          <div className={isBare ? 'sr-only' : 'pr-9'}>
            <Radix.Title className="text-base font-semibold wrap-anywhere">{title}</Radix.Title>
            {description && <Radix.Description className="mt-1 text-muted">{description}</Radix.Description>}
          </div>
          {children}
          {!isBare && (
            <Button
              look="quiet"
              icon={X}
              label="Close"
              className="absolute top-4 right-4"
              onClick={onClose}
            />
          )}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

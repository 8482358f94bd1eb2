import { CircleAlert, CircleCheck, X } from 'lucide-react';
import { Toast } from 'radix-ui';
import type { ReactNode } from 'react';
import { createStore, useStore } from '../api/store';
import { Button } from './button';

const MAX_SHOWN = 4;
const shown = createStore<{ id: number; text: string; tone: 'good' | 'bad' }[]>([]);
let lastId = 0;

export function toast(text: string, tone: 'good' | 'bad' = 'good'): void {
  shown.set([...shown.get(), { id: ++lastId, text, tone }].slice(-MAX_SHOWN));
}

export function Toasts(): ReactNode {
  return (
    <Toast.Provider>
      {useStore(shown).map(({ id, text, tone }) => (
        <Toast.Root
          key={id}
          duration={tone === 'bad' ? 12_000 : 3000}
          onOpenChange={() => shown.set(shown.get().filter((other) => other.id !== id))}
          className="flex animate-appear items-center gap-2.5 rounded-lg border bg-raised py-1.5 pr-1.5 pl-3 shadow-lg"
        >
          {tone === 'bad' ? (
            <CircleAlert className="size-4 shrink-0 text-bad" />
          ) : (
            <CircleCheck className="size-4 shrink-0 text-good" />
          )}
          <Toast.Description className="min-w-0 flex-1 wrap-anywhere">{text}</Toast.Description>
          <Toast.Close asChild>
            <Button look="quiet" icon={X} label="Dismiss" />
          </Toast.Close>
        </Toast.Root>
      ))}
      <Toast.Viewport className="fixed right-3 bottom-3 z-50 flex w-[min(24rem,100vw-1.5rem)] flex-col gap-2 outline-none" />
    </Toast.Provider>
  );
}

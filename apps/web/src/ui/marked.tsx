import { createContext, type ReactNode, use } from 'react';

/** What is searched for. It has one group, around all of it. */
export const Sought = createContext<RegExp | undefined>(undefined);

/** Text with what is searched for marked. */
export function Marked({ text }: { text: string }): ReactNode {
  const sought = use(Sought);
  if (!sought) return text;
  return text.split(sought).map((piece, index) =>
    index % 2 === 0 ? (
      piece
    ) : (
      <mark key={index} className="rounded-xs bg-warn-soft text-ink ring-1 ring-warn/50">
        {piece}
      </mark>
    ),
  );
}

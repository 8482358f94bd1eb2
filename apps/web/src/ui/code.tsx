import { Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './button';
import { toast } from './toasts';

async function copy(text: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    toast('Copied.');
  } catch {
    toast('The browser did not allow copying. Select the text instead.', 'bad');
  }
}

/** Something to paste elsewhere. */
export function Command({ text }: { text: string }): ReactNode {
  return (
    <div className="flex max-w-full items-center justify-between gap-2 rounded-md border bg-sunken pl-3 text-left">
      <code className="min-w-0 py-1.5 text-xs whitespace-pre-wrap wrap-anywhere">
        {/* A line breaks between words, and not after the dashes of a flag. */}
        {text.split(/(\s+)/).map((part, at) =>
          part.startsWith('-') ? (
            <span key={at} className="inline-block">
              {part}
            </span>
          ) : (
            part
          ),
        )}
      </code>
      <Button look="quiet" icon={Copy} label="Copy" onClick={() => void copy(text)} />
    </div>
  );
}

/** Text that keeps its lines: a command, a prompt, output. */
export function CodeBlock({ children }: { children: ReactNode }): ReactNode {
  return (
    <pre
      tabIndex={0}
      className="max-h-96 overflow-auto rounded-md border bg-sunken px-3 py-2 text-xs leading-5 whitespace-pre-wrap wrap-anywhere"
    >
      {children}
    </pre>
  );
}

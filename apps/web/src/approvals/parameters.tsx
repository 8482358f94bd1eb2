import { type Approval, shownParameters } from '@muster/contracts';
import type { ReactNode } from 'react';
import { plural } from '../ui/numbers';
import { Terminal } from '../ui/terminal';

const LONG_LINES = 12;
/** These say the most, so they come first. The database keeps no order. */
const LEADING = ['command', 'prompt', 'path', 'failure', 'summary', 'review', 'from', 'to'];

function rankOf([name]: [string, string]): number {
  return LEADING.includes(name) ? LEADING.indexOf(name) : LEADING.length;
}

/** Letters keep the order in which a shell reads them, whatever their script. */
function Exact({ text }: { text: string }): ReactNode {
  if (!text) return <span className="text-xs leading-5 text-muted italic">Empty</span>;
  return (
    <pre
      dir="ltr"
      className="overflow-hidden text-xs leading-5 whitespace-break-spaces wrap-anywhere [unicode-bidi:bidi-override]"
    >
      {text.split(/(⟨U\+[0-9A-F]{4,6}⟩)/).map((part, at) =>
        at % 2 === 0 ? (
          part
        ) : (
          <mark key={at} className="rounded-sm bg-warn-soft text-warn">
            {part}
          </mark>
        ),
      )}
    </pre>
  );
}

/** All that an approval covers. Nothing is folded away or left to a scroll bar. */
export function Parameters({ approval }: { approval: Approval }): ReactNode {
  const { parameters } = approval.operationDetails;
  const shown = shownParameters(parameters).sort((one, other) => rankOf(one) - rankOf(other));
  return (
    <dl className="divide-y rounded-md border bg-sunken empty:hidden">
      {shown.map(([name, text], at) => {
        // What a failed attempt printed is not something that will be done.
        const isOutput = approval.operation === 'continue_task' && name === 'output';
        const lines = text.split('\n').length;
        return (
          <div key={at} className="grid gap-x-4 px-3 py-1.5 sm:grid-cols-[6rem_minmax(0,1fr)] sm:py-2">
            <dt className="text-xs leading-5 text-muted wrap-anywhere first-letter:uppercase">
              {name.replace(/(?<=[a-z])[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`)}
            </dt>
            <dd className="min-w-0">
              {isOutput ? (
                <div tabIndex={0} className="max-h-60 overflow-auto">
                  <Terminal isBare text={String(parameters.output)} />
                </div>
              ) : (
                <Exact text={text} />
              )}
              {!isOutput && lines > LONG_LINES && (
                <p className="mt-1 text-xs text-warn">
                  This has {plural(lines, 'line')}. Read it from its start.
                </p>
              )}
            </dd>
          </div>
        );
      })}
    </dl>
  );
}

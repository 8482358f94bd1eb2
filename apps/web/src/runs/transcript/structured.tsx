import type { ReactNode } from 'react';
import { Marked } from '../../ui/marked';
import { sentenceCase } from '../../ui/status';
import { Terminal } from '../../ui/terminal';

const MAX_DEPTH = 5;
const MAX_ITEMS = 200;

/** A JSON value as labels and lists. */
export function Structured({ value, depth = 0 }: { value: unknown; depth?: number }): ReactNode {
  if (typeof value === 'string')
    return value.includes('\n') ? <Terminal text={value} /> : <Marked text={value} />;
  if (typeof value === 'number') return <Marked text={String(value)} />;
  if (typeof value === 'boolean') return value ? 'Yes' : 'No';
  const entries: [string, unknown][] = Object.entries(value ?? {});
  if (entries.length === 0) return <span className="text-muted">None</span>;
  if (depth >= MAX_DEPTH || entries.length > MAX_ITEMS) return <Terminal text={JSON.stringify(value)} />;
  if (Array.isArray(value))
    return (
      <ul
        className={
          typeof value[0] === 'object'
            ? 'space-y-2 *:border-l-2 *:pl-3'
            : 'list-disc space-y-1 pl-4 marker:text-muted'
        }
      >
        {entries.map(([index, item]) => (
          <li key={index}>
            <Structured value={item} depth={depth + 1} />
          </li>
        ))}
      </ul>
    );
  return (
    <dl className="grid gap-x-4 sm:grid-cols-[fit-content(10rem)_minmax(0,1fr)] sm:gap-y-1.5">
      {entries.map(([name, inner]) => (
        <div key={name} className="contents">
          <dt className="text-muted wrap-anywhere">
            {sentenceCase(name.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`))}
          </dt>
          <dd className="min-w-0 wrap-anywhere max-sm:mb-1.5">
            <Structured value={inner} depth={depth + 1} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

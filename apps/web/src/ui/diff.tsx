import { visible } from '@muster/contracts';
import { ChevronRight, MessageSquarePlus } from 'lucide-react';
import parseDiff from 'parse-diff';
import { Fragment, type ReactNode, useMemo, useState } from 'react';
import { Button } from './button';
import { classes } from './classes';
import { CodeBlock } from './code';
import { plural } from './numbers';
import { Badge } from './status';

const LINES_AT_ONCE = 400;
const FILES_OPEN = 10;
const TINTS = { add: 'bg-good-soft', del: 'bg-bad-soft', normal: '' };
const NUMBER = 'w-10 shrink-0 pr-2 text-right text-muted select-none';

export interface DiffLine {
  file: string;
  /** In the new file, or for a removed line in the old one. */
  number: number;
  isRemoved: boolean;
  text: string;
}

interface Remarks {
  /** Gives each line a button. */
  onComment?: (line: DiffLine) => void;
  /** What goes under a line, such as its comment. */
  below?: (line: DiffLine) => ReactNode;
}

function Line({
  file,
  change,
  onComment,
  below,
}: { file: string; change: parseDiff.Change } & Remarks): ReactNode {
  const isRemoved = change.type === 'del';
  const [before, after] = change.type === 'normal' ? [change.ln1, change.ln2] : [change.ln, change.ln];
  const line = { file, number: after, isRemoved, text: change.content.slice(1).replace(/\r$/, '') };
  return (
    <>
      <div className={classes('group relative flex font-mono text-xs leading-5', TINTS[change.type])}>
        <span className={classes(NUMBER, 'max-sm:hidden')}>{change.type !== 'add' && before}</span>
        <span className={NUMBER}>{!isRemoved && after}</span>
        <span className="w-5 shrink-0 text-center text-muted select-none">{change.content[0]}</span>
        <span className="min-w-0 pr-3 whitespace-pre-wrap wrap-anywhere">{visible(line.text)}</span>
        {onComment && (
          <button
            type="button"
            aria-label={`Comment on ${isRemoved ? 'removed ' : ''}line ${after} of ${file}`}
            className="absolute inset-y-0 left-0 flex w-14 opacity-0 -outline-offset-2 group-hover:opacity-100 focus-visible:opacity-100 sm:w-24"
            onClick={() => onComment(line)}
          >
            <MessageSquarePlus aria-hidden className="size-5 rounded bg-accent-solid p-1 text-on-solid" />
          </button>
        )}
      </div>
      {below?.(line)}
    </>
  );
}

function FileDiff({
  file,
  startsOpen,
  ...remarks
}: { file: parseDiff.File; startsOpen: boolean } & Remarks): ReactNode {
  const [isOpen, setIsOpen] = useState(startsOpen);
  const [shown, setShown] = useState(LINES_AT_ONCE);
  const name = (file.deleted ? file.from : file.to) ?? file.from ?? '';
  const isRenamed = !file.new && !file.deleted && file.from && file.from !== name;
  const rows = file.chunks.flatMap(({ content, changes }) => [content, ...changes]);
  return (
    <div className="overflow-hidden rounded-lg border bg-raised">
      <button
        type="button"
        aria-expanded={isOpen}
        className="flex min-h-9 w-full items-center gap-2 bg-sunken px-3 py-1 text-left text-xs -outline-offset-2"
        onClick={() => setIsOpen(!isOpen)}
      >
        <ChevronRight
          aria-hidden
          className={classes('size-3.5 shrink-0 text-muted', isOpen && 'rotate-90')}
        />
        <span className="min-w-0 font-mono font-medium wrap-anywhere">
          {visible(isRenamed ? `${file.from} → ${name}` : name)}
        </span>
        {(file.new ?? file.deleted) && <Badge>{file.new ? 'New' : 'Deleted'}</Badge>}
        <span className="ml-auto text-good tabular-nums">+{file.additions}</span>
        <span className="text-bad tabular-nums">−{file.deletions}</span>
      </button>
      {isOpen && (
        <div className="border-t">
          {rows.length === 0 && (
            <p className="px-3 py-2 text-xs text-muted">
              No lines to show: it is binary or empty, or only its name or mode changed.
            </p>
          )}
          {rows.slice(0, shown).map((row, index) => (
            <Fragment key={index}>
              {typeof row === 'string' || row.content.startsWith('\\') ? (
                <div className="truncate bg-sunken px-3 font-mono text-xs leading-6 text-muted">
                  {typeof row === 'string' ? row : row.content}
                </div>
              ) : (
                <Line file={name} change={row} {...remarks} />
              )}
            </Fragment>
          ))}
          {rows.length > shown && (
            <Button look="quiet" className="w-full" onClick={() => setShown(shown + 5 * LINES_AT_ONCE)}>
              Show more ({plural(rows.length - shown, 'line')} left)
            </Button>
          )}
        </div>
      )}
    </div>
  );
}

/** A unified diff, by file. Text that is not one is shown as it is. */
export function Diff({ patch, ...remarks }: { patch: string } & Remarks): ReactNode {
  const files = useMemo(() => parseDiff(patch), [patch]);
  if (files.length === 0) return <CodeBlock>{patch}</CodeBlock>;
  return (
    <div className="flex min-w-0 flex-col gap-3">
      {files.map((file, index) => (
        <FileDiff key={index} file={file} startsOpen={index < FILES_OPEN} {...remarks} />
      ))}
    </div>
  );
}

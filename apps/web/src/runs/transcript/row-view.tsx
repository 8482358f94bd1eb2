import { lineOf } from '@muster/contracts';
import {
  Brain,
  Check,
  ChevronRight,
  CircleSlash,
  CircleX,
  FileDiff,
  LoaderCircle,
  type LucideIcon,
  MessageSquare,
} from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { classes } from '../../ui/classes';
import { Diff } from '../../ui/diff';
import { Markdown } from '../../ui/markdown';
import { Marked } from '../../ui/marked';
import { plural } from '../../ui/numbers';
import { Card } from '../../ui/page';
import { Notice } from '../../ui/states';
import { Terminal } from '../../ui/terminal';
import { lineCount, type Row, WHOLE_TEXT_LENGTH } from './rows';
import { Structured } from './structured';
import { editOf, fieldsOf, summaryOf } from './tool-words';

const LONG_PROMPT = { lines: 12, length: 1200 };

interface Props {
  row: Row;
  /** Undefined until the reader or a search has chosen. */
  isOpen: boolean | undefined;
  isRunOver: boolean;
  onToggle: (key: number, isOpen: boolean) => void;
}

interface FoldProps extends Props {
  icon: LucideIcon;
  iconLabel?: string;
  iconClass?: string;
  title: string;
  summary: string;
  aside?: string;
  children: () => ReactNode;
}

function Fold({
  row,
  isOpen = false,
  onToggle,
  icon: Icon,
  iconLabel,
  iconClass = 'text-muted',
  title,
  summary,
  aside,
  children,
}: FoldProps): ReactNode {
  return (
    <div>
      <button
        type="button"
        aria-expanded={isOpen}
        title={new Date(row.at).toLocaleString()}
        onClick={() => onToggle(row.key, !isOpen)}
        className="flex h-7 w-full items-center gap-2 rounded-md px-1.5 text-left -outline-offset-2 hover:bg-hover"
      >
        <Icon aria-hidden className={classes('size-3.5 shrink-0', iconClass)} />
        {iconLabel && <span className="sr-only">{iconLabel}</span>}
        <span className="max-w-1/2 shrink-0 truncate font-medium">
          <Marked text={title} />
        </span>
        <span className={classes('min-w-0 flex-1 truncate text-muted', row.tool && 'font-mono text-xs')}>
          <Marked text={summary} />
        </span>
        {aside && <span className="shrink-0 text-xs text-muted max-sm:hidden">{aside}</span>}
        <ChevronRight
          aria-hidden
          className={classes('size-3.5 shrink-0 text-muted', isOpen && 'rotate-90')}
        />
      </button>
      {isOpen && (
        <div className="mt-1 mb-2 ml-3 flex flex-col gap-2 border-l pl-4">
          {children()}
          {Math.max(row.text.length, row.result?.length ?? 0) >= WHOLE_TEXT_LENGTH - 1 && (
            <Notice tone="warn">Only its start is shown. “muster logs --json” has all of it.</Notice>
          )}
        </div>
      )}
    </div>
  );
}

function ToolDetails({ text, result }: Row): ReactNode {
  const input = fieldsOf(text);
  const edit = input && editOf(input);
  const output = fieldsOf(result ?? '');
  return (
    <>
      {input ? text !== '{}' && <Structured value={edit?.rest ?? input} /> : text && <Terminal text={text} />}
      {edit && <Terminal text={edit.change} />}
      {output ? (
        <Card className="p-3">
          <Structured value={output} />
        </Card>
      ) : result ? (
        <Terminal text={result} />
      ) : (
        <p className="text-muted">{result === undefined ? 'No result.' : 'No output.'}</p>
      )}
    </>
  );
}

function ToolCall(props: Props): ReactNode {
  const { row, isRunOver } = props;
  const { tool, text, result } = row;
  const [icon, iconLabel, iconClass] =
    tool?.status === 'failed'
      ? [CircleX, 'Failed', 'text-bad']
      : result !== undefined
        ? [Check, 'Done', 'text-good']
        : isRunOver
          ? [CircleSlash, 'No result', 'text-muted']
          : [LoaderCircle, 'Under way', 'animate-spin text-accent'];
  const lines = lineCount(result ?? '');
  const aside = tool?.status === 'failed' ? 'failed' : lines > 1 ? plural(lines, 'line') : undefined;
  return (
    <Fold
      {...props}
      {...{ icon, iconLabel, iconClass, aside }}
      title={tool?.name ?? 'Tool'}
      summary={summaryOf(text)}
    >
      {() => <ToolDetails {...row} />}
    </Fold>
  );
}

export const RowView = memo(function RowView(props: Props): ReactNode {
  const { type, text } = props.row;
  const start = (): string => lineOf(text.trimStart().split('\n', 1).join(''), 200);
  switch (type) {
    case 'output':
      return (
        <div className="bg-sunken px-3">
          <Terminal text={text} isBare />
        </div>
      );
    case 'note':
      return (
        <p className="px-1.5 py-1.5 text-xs whitespace-pre-wrap text-muted wrap-anywhere">
          <Marked text={text} />
        </p>
      );
    case 'tool':
      return <ToolCall {...props} />;
    case 'thought':
      return (
        <Fold {...props} icon={Brain} title="Thought" summary={start()}>
          {() => (
            <div className="text-muted">
              <Markdown text={text} />
            </div>
          )}
        </Fold>
      );
    case 'diff':
      return (
        <Fold
          {...props}
          isOpen={props.isOpen ?? true}
          icon={FileDiff}
          title="Changes"
          summary={plural(text.match(/^diff --git /gm)?.length ?? 1, 'file')}
        >
          {() => (text.startsWith('diff --git ') ? <Diff patch={text} /> : <Terminal text={text} />)}
        </Fold>
      );
    case 'prompt':
      return text.length > LONG_PROMPT.length || lineCount(text) > LONG_PROMPT.lines ? (
        <Fold
          {...props}
          icon={MessageSquare}
          title="Prompt"
          summary={start()}
          aside={plural(lineCount(text), 'line')}
        >
          {() => <Markdown text={text} />}
        </Fold>
      ) : (
        <div className="py-2">
          <div className="rounded-lg bg-accent-soft px-3 py-2">
            <p className="text-xs font-medium text-accent">Prompt</p>
            <Markdown text={text} />
          </div>
        </div>
      );
    case 'message': {
      const answer = fieldsOf(text);
      return (
        <div className="px-1.5 py-2">
          {answer ? (
            <Card className="p-3">
              <Structured value={answer} />
            </Card>
          ) : (
            <Markdown text={text} />
          )}
        </div>
      );
    }
  }
});

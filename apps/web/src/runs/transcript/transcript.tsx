import { useVirtualizer } from '@tanstack/react-virtual';
import { ArrowDown, LoaderCircle } from 'lucide-react';
import { type ReactNode, useCallback, useEffect, useEffectEvent, useLayoutEffect, useState } from 'react';
import { Button } from '../../ui/button';
import { Sought } from '../../ui/marked';
import { Loading, Notice } from '../../ui/states';
import { useFollowing } from '../use-following';
import type { Reading, TranscriptReader } from './reader';
import { RowView } from './row-view';
import { lineCount, type Row } from './rows';
import { useFind } from './use-find';

const LINE_PX = 20;
const FOLDED_PX = 28;

function guessHeight({ type, text }: Row): number {
  if (type === 'output') return LINE_PX * lineCount(text);
  return type === 'message' ? LINE_PX * (lineCount(text) + 1) : FOLDED_PX;
}

interface Props {
  reading: Reading;
  reader: TranscriptReader;
  /** Stays at the start, rather than following the end. */
  isFromStart: boolean;
  onReadFromStart: () => void;
  /** Beside the search. */
  tools: ReactNode;
  /** After the last row. */
  children: ReactNode;
}

/** Only the rows on the screen are drawn. */
export function Transcript({
  reading: { rows, state, error },
  reader,
  isFromStart,
  onReadFromStart,
  tools,
  children,
}: Props): ReactNode {
  const { sought, found, bar } = useFind(rows);
  const { isFollowing, setFollowing, scroller } = useFollowing(!isFromStart);
  const [toggled, setToggled] = useState<Record<number, boolean>>({});
  const firstKey = rows[0]?.key ?? 0;
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.ref.current,
    getItemKey: useCallback((index: number) => firstKey + index, [firstKey]),
    estimateSize: (index) => guessHeight(rows[index] as Row),
    overscan: 6,
    paddingStart: 12,
  });
  const toggle = useCallback(
    (key: number, isOpen: boolean) => {
      setFollowing(false);
      setToggled((before) => ({ ...before, [key]: isOpen }));
    },
    [setFollowing],
  );

  const foundKey = found?.key;
  const showFound = useEffectEvent((key: number) => {
    setFollowing(false);
    const [offset = 0] = virtualizer.getOffsetForIndex(key - firstKey, 'start') ?? [];
    scroller.ref.current?.scrollTo({ top: offset });
  });
  useLayoutEffect(() => {
    if (foundKey !== undefined) showFound(foundKey);
  }, [foundKey]);
  useLayoutEffect(() => reader.keepRows(!isFollowing), [reader, isFollowing]);

  const items = virtualizer.getVirtualItems();
  // A row's place is a guess until it is drawn, and its match may be far down in it.
  const isFoundDrawn = items.some(({ key }) => key === foundKey);
  const [shownKey, setShownKey] = useState<number>();
  useEffect(() => {
    if (!isFoundDrawn || shownKey === foundKey) return;
    const frame = requestAnimationFrame(() => {
      const row = scroller.ref.current?.querySelector('[data-found]');
      (row?.querySelector('mark') ?? row)?.scrollIntoView({ block: 'center' });
      setShownKey(foundKey);
    });
    return () => cancelAnimationFrame(frame);
  }, [isFoundDrawn, shownKey, foundKey, scroller.ref]);

  const readOn = (): void => {
    setFollowing(false);
    reader.readOn();
    scroller.ref.current?.scrollTo({ top: 0 });
  };
  const toEnd = (): void => {
    if (state === 'full') reader.readOn();
    setFollowing(true);
  };

  return (
    <>
      <div className="flex shrink-0 items-center gap-2 border-b px-4 py-2 md:px-6">
        {bar}
        {state === 'behind' && rows.length > 0 && (
          <LoaderCircle
            role="img"
            aria-hidden={false}
            aria-label="Catching up"
            className="size-3.5 animate-spin text-muted"
          />
        )}
        {tools}
      </div>
      {error && (
        <div className="px-4 pt-2 md:px-6">
          <Notice tone="warn">The transcript is not up to date. {error.message}</Notice>
        </div>
      )}
      {firstKey > 0 && (
        <div className="px-4 py-2 md:px-6">
          <Notice action={<Button onClick={onReadFromStart}>Read from the start</Button>}>
            This transcript is too long to hold at once, so its start is left out.
          </Notice>
        </div>
      )}
      <div className="relative min-h-0 flex-1">
        <div
          {...scroller}
          role="region"
          aria-label="Transcript"
          tabIndex={0}
          className="absolute inset-0 overflow-y-auto -outline-offset-2 [overflow-anchor:none]"
        >
          <div className="mx-auto max-w-4xl px-4 pb-4 md:px-6">
            <div className="relative" style={{ height: virtualizer.getTotalSize() }}>
              <Sought value={sought}>
                {items.map(({ key, index, start }) => {
                  const row = rows[index] as Row;
                  const isFound = row.key === foundKey;
                  return (
                    <div
                      key={key}
                      ref={virtualizer.measureElement}
                      data-index={index}
                      data-found={isFound || undefined}
                      className="absolute inset-x-0 -ml-2 border-l-2 border-transparent pl-1.5 data-found:border-warn"
                      style={{ top: start }}
                    >
                      <RowView
                        row={row}
                        isOpen={toggled[row.key] ?? (isFound || undefined)}
                        isRunOver={state === 'complete'}
                        onToggle={toggle}
                      />
                    </div>
                  );
                })}
              </Sought>
            </div>
            <div className="flex flex-col gap-3 pt-3">
              {state === 'behind' ? (
                rows.length === 0 && !error && <Loading />
              ) : state === 'full' ? (
                <Notice action={<Button onClick={readOn}>Read on</Button>}>
                  There is more. Reading on lets go of what is above.
                </Notice>
              ) : (
                children
              )}
            </div>
          </div>
        </div>
        {!isFollowing && (virtualizer.range?.endIndex ?? Infinity) < rows.length - 1 && (
          <Button
            icon={ArrowDown}
            className="absolute bottom-3 left-1/2 -translate-x-1/2 shadow-lg"
            onClick={toEnd}
          >
            Go to the end
          </Button>
        )}
      </div>
    </>
  );
}

import { type CSSProperties, type ReactNode, useMemo } from 'react';
import { type Span, spansOf } from './ansi';
import { classes } from './classes';
import { Marked } from './marked';

/** A program chose its colours for one background. They keep their hue, at a lightness that reads on ours. */
function legible(rgb: string): string {
  const within = (lightness: string): string => `oklch(from rgb(${rgb}) ${lightness} min(c, 0.15) h)`;
  return `light-dark(${within('min(l, 0.45)')}, ${within('max(l, 0.78)')})`;
}

function styleOf({ fg, bg, decorations }: Span): CSSProperties {
  return {
    color: fg ? legible(fg) : decorations.includes('dim') ? 'var(--color-muted)' : undefined,
    backgroundColor: bg ? `rgb(${bg}, 0.16)` : undefined,
    fontWeight: decorations.includes('bold') ? 600 : undefined,
    fontStyle: decorations.includes('italic') ? 'italic' : undefined,
    textDecoration: decorations.includes('underline')
      ? 'underline'
      : decorations.includes('strikethrough')
        ? 'line-through'
        : undefined,
  };
}

/** A program's output, with its colours. `isBare` leaves out the box and its scrolling. */
export function Terminal({ text, isBare }: { text: string; isBare?: boolean }): ReactNode {
  const spans = useMemo(() => spansOf(text), [text]);
  return (
    <pre
      tabIndex={isBare ? undefined : 0}
      className={classes(
        'text-xs leading-5 whitespace-pre-wrap wrap-anywhere',
        !isBare && 'max-h-96 overflow-auto rounded-md border bg-sunken px-3 py-2',
      )}
    >
      {spans.map((span, index) => (
        <span key={index} style={styleOf(span)}>
          <Marked text={span.content} />
        </span>
      ))}
    </pre>
  );
}

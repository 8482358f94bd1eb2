import type { Fault } from '@muster/contracts';
import { type ReactNode, useRef } from 'react';
import { Field, Textarea } from '../../ui/form';
import { plural } from '../../ui/numbers';
import { Notice } from '../../ui/states';

const MAX_FAULTS = 20;
const LINE_HEIGHT = 20;

/** A plan file to edit, and its faults. Choosing one selects its line. */
export function PlanText({
  text,
  faults,
  onChange,
}: {
  text: string;
  faults: Fault[];
  onChange: (text: string) => void;
}): ReactNode {
  const editor = useRef<HTMLTextAreaElement>(null);
  const select = (line: number): void => {
    const area = editor.current;
    if (!area) return;
    const lines = area.value.split('\n', line);
    const end = lines.join('\n').length;
    area.focus();
    area.setSelectionRange(end - (lines.at(-1)?.length ?? 0), end);
    area.scrollTop = (line - 4) * LINE_HEIGHT;
  };
  return (
    <>
      <Field name="text" label="Plan file">
        <Textarea
          ref={editor}
          rows={12}
          wrap="off"
          spellCheck={false}
          placeholder={'tasks:\n  - id: test\n    command: npm test'}
          className="font-mono text-xs leading-5"
          value={text}
          onChange={({ target }) => onChange(target.value)}
        />
      </Field>
      {faults.length > 0 && (
        <Notice tone="bad">
          <ul className="flex flex-col gap-1">
            {faults.slice(0, MAX_FAULTS).map(({ line, path, message }, index) => (
              <li key={index}>
                {line && (
                  <button type="button" className="mr-2 font-medium underline" onClick={() => select(line)}>
                    Line {line}
                  </button>
                )}
                {path && <code className="mr-2 text-xs">{path}</code>}
                {message}
              </li>
            ))}
            {faults.length > MAX_FAULTS && <li>And {plural(faults.length - MAX_FAULTS, 'more fault')}.</li>}
          </ul>
        </Notice>
      )}
    </>
  );
}

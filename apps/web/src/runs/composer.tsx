import { SendHorizontal } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '../ui/button';
import { Textarea } from '../ui/form';
import { Notice } from '../ui/states';

interface Props {
  label: string;
  verb: string;
  action: { error: Error | null; isPending: boolean; isAllowed: boolean };
  mayBeEmpty?: boolean;
  /** The text stays until `onSuccess` is called, so that a failure loses nothing. */
  onSend: (text: string, options: { onSuccess: () => void }) => void;
}

/** Enter sends, and Shift with Enter begins a new line. */
export function Composer({ label, verb, action, mayBeEmpty, onSend }: Props): ReactNode {
  const [text, setText] = useState('');
  const isReady = action.isAllowed && !action.isPending && (mayBeEmpty || text.trim() !== '');
  const send = (): void => {
    if (isReady)
      onSend(text.trim(), {
        onSuccess: () => setText((now) => (now.startsWith(text) ? now.slice(text.length) : now)),
      });
  };
  return (
    <div className="shrink-0 border-t">
      <div className="mx-auto flex max-w-4xl flex-col gap-2 px-4 py-3 md:px-6">
        {action.error && <Notice tone="bad">{action.error.message}</Notice>}
        <div className="flex items-end gap-2">
          <Textarea
            aria-label={label}
            placeholder={action.isAllowed ? label : 'This needs the role operator.'}
            rows={1}
            disabled={!action.isAllowed}
            className="field-sizing-content max-h-48 min-h-8 flex-1 resize-none py-[5px]! pointer-coarse:min-h-11 pointer-coarse:py-[9px]!"
            value={text}
            onChange={({ target }) => setText(target.value)}
            onKeyDown={(event) => {
              if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
              event.preventDefault();
              if (text.trim()) send();
            }}
          />
          <Button
            look="primary"
            icon={SendHorizontal}
            disabled={!isReady}
            isBusy={action.isPending}
            onClick={send}
          >
            {verb}
          </Button>
        </div>
      </div>
    </div>
  );
}

import type { ReactNode } from 'react';
import { Button } from './button';
import { Command } from './code';
import { Dialog } from './dialog';

interface Props {
  title: string;
  /** The secret, and whatever is pasted along with it, by label. */
  values: Record<string, string>;
  onClose: () => void;
}

export function SecretDialog({ title, values, onClose }: Props): ReactNode {
  return (
    <Dialog title={title} description="Copy the secret now. It is never shown again." onClose={onClose}>
      {Object.entries(values).map(([label, text]) => (
        <div key={label} role="group" aria-label={label} className="flex flex-col gap-1.5">
          <span className="font-medium">{label}</span>
          <Command text={text} />
        </div>
      ))}
      <Button look="primary" className="self-end" onClick={onClose}>
        Done
      </Button>
    </Dialog>
  );
}

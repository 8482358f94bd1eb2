import type { Output } from '@muster/contracts';
import { type ReactNode, useState } from 'react';
import { useAction, useIsAllowed } from '../api/actions';
import type { Asked, OperationName } from '../api/queries';
import { Button, type ButtonProps } from './button';
import { Dialog } from './dialog';
import { Form, type Read } from './form';

interface Props<Name extends OperationName> {
  operation: Name;
  title: string;
  description?: string;
  verb: string;
  isWide?: boolean;
  /** What it throws is shown as the server's faults are. */
  inputOf: (read: Read, data: FormData) => Asked<Name> | Promise<Asked<Name>>;
  done?: string;
  /** Default: `onClose`. */
  onDone?: (output: Output<Name>) => void;
  onClose: () => void;
  children: ReactNode;
}

/** A form that calls one operation. */
export function FormDialog<Name extends OperationName>(props: Props<Name>): ReactNode {
  const { operation, title, description, verb, isWide, inputOf, done, onClose, onDone = onClose } = props;
  const action = useAction(operation, { done, onDone: (output) => onDone(output), showsOwnError: true });
  const [fault, setFault] = useState<Error | null>(null);
  const submit = async (read: Read, data: FormData): Promise<void> => {
    setFault(null);
    action.mutate(await inputOf(read, data));
  };
  return (
    <Dialog title={title} description={description} place={isWide ? 'wide' : 'centre'} onClose={onClose}>
      <Form
        action={{ ...action, error: fault ?? action.error }}
        verb={verb}
        onCancel={onClose}
        onSubmit={(read, data) => void submit(read, data).catch(setFault)}
      >
        {props.children}
      </Form>
    </Dialog>
  );
}

/** Opens a form for an operation. It is disabled for a role that may not call that. */
export function FormButton({ operation, ...button }: ButtonProps & { operation: OperationName }): ReactNode {
  const isAllowed = useIsAllowed(operation);
  return (
    <Button {...button} disabled={!isAllowed} {...(!isAllowed && { title: 'Your role may not do this.' })} />
  );
}

/** Fields side by side, where there is room. */
export function FieldRow({ children }: { children: ReactNode }): ReactNode {
  return <div className="grid gap-4 sm:auto-cols-fr sm:grid-flow-col">{children}</div>;
}

/** Fields that most people leave alone. */
export function MoreFields({ children }: { children: ReactNode }): ReactNode {
  return (
    <details>
      <summary className="w-fit font-medium text-muted hover:text-ink">More options</summary>
      <div className="mt-4 flex flex-col gap-4">{children}</div>
    </details>
  );
}

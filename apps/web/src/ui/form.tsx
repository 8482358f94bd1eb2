import { MusterError } from '@muster/contracts';
import { type ComponentProps, createContext, type ReactNode, use, useId } from 'react';
import { Button, type Look } from './button';
import { classes } from './classes';
import { Notice } from './states';

const CONTROL =
  'min-w-0 rounded-md border border-line-strong bg-page px-2.5 placeholder:text-muted aria-invalid:border-bad pointer-coarse:text-base';
const LINE = 'h-8 pointer-coarse:h-11';

const FormError = createContext<Error | null>(null);
const FieldFacts = createContext<
  Pick<ComponentProps<'input'>, 'id' | 'name' | 'aria-invalid' | 'aria-describedby'>
>({});

/** Gives a field's text by its name: trimmed, and undefined if that leaves nothing. */
export type Read = (name: string) => string | undefined;

interface FormProps {
  action: { error: Error | null; isPending: boolean; isAllowed?: boolean };
  /** On the button that submits it. */
  verb: string;
  look?: Look;
  onSubmit: (read: Read, data: FormData) => void;
  onCancel?: () => void;
  children?: ReactNode;
}

/** Shows the server's faults beside the fields that they name. Ctrl or ⌘ with Enter submits it. */
export function Form({ action, verb, look = 'primary', onSubmit, onCancel, children }: FormProps): ReactNode {
  return (
    <form
      className="flex flex-col gap-4"
      onKeyDown={(event) =>
        event.key === 'Enter' && (event.metaKey || event.ctrlKey) && event.currentTarget.requestSubmit()
      }
      onSubmit={(event) => {
        event.preventDefault();
        // A dialog's events rise through React's tree, into any form that opened it.
        event.stopPropagation();
        const data = new FormData(event.currentTarget);
        if (!action.isPending) onSubmit((name) => String(data.get(name) ?? '').trim() || undefined, data);
      }}
    >
      <FormError value={action.error}>{children}</FormError>
      {action.error && <Notice tone="bad">{action.error.message}</Notice>}
      <div className="flex justify-end gap-2">
        {onCancel && <Button onClick={onCancel}>Cancel</Button>}
        <Button type="submit" look={look} isBusy={action.isPending} disabled={action.isAllowed === false}>
          {verb}
        </Button>
      </div>
    </form>
  );
}

/** Labels the one `Input`, `Textarea` or `Select` inside it. `name` is the field's path in the operation's input. */
export function Field({
  name,
  label,
  hint,
  children,
}: {
  name: string;
  label: string;
  hint?: ReactNode;
  children: ReactNode;
}): ReactNode {
  const id = useId();
  const error = use(FormError);
  const fault =
    error instanceof MusterError
      ? error.faults.find(({ path }) => path.replace(/\[\d+\]$/, '') === name)
      : undefined;
  const note = fault?.message ?? hint;
  return (
    <div className="flex min-w-0 flex-col gap-1.5">
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      <FieldFacts
        value={{
          id,
          name,
          'aria-invalid': Boolean(fault),
          'aria-describedby': note ? `${id}-note` : undefined,
        }}
      >
        {children}
      </FieldFacts>
      {note && (
        <p id={`${id}-note`} className={classes('text-xs', fault ? 'text-bad' : 'text-muted')}>
          {note}
        </p>
      )}
    </div>
  );
}

export function Input({ className, ...rest }: ComponentProps<'input'>): ReactNode {
  return (
    <input autoComplete="off" {...use(FieldFacts)} {...rest} className={classes(CONTROL, LINE, className)} />
  );
}

export function Textarea({ className, ...rest }: ComponentProps<'textarea'>): ReactNode {
  return (
    <textarea rows={4} {...use(FieldFacts)} {...rest} className={classes(CONTROL, 'py-1.5', className)} />
  );
}

export function Select({ className, ...rest }: ComponentProps<'select'>): ReactNode {
  return (
    <select
      {...use(FieldFacts)}
      {...rest}
      className={classes(CONTROL, LINE, 'with-chevron truncate pr-7', className)}
    />
  );
}

export function Checkbox({ children, ...rest }: ComponentProps<'input'>): ReactNode {
  return (
    <label className="flex items-center gap-2 pointer-coarse:min-h-11">
      <input type="checkbox" className="size-4 shrink-0 accent-accent-solid" {...rest} />
      {children}
    </label>
  );
}

import { type ReactNode, useEffect, useRef } from 'react';
import { Input } from './form';

const PAUSE_MS = 200;

interface Props {
  label: string;
  value: string | undefined;
  /** Called once the typing pauses. */
  onChange: (value: string | undefined) => void;
}

export function SearchBox({ label, value = '', onChange }: Props): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = value;
  }, [value]);
  useEffect(() => () => clearTimeout(timer.current), []);
  return (
    <Input
      ref={input}
      type="search"
      aria-label={label}
      placeholder={label}
      defaultValue={value}
      maxLength={200}
      className="w-56 max-sm:w-full"
      onChange={({ target }) => {
        clearTimeout(timer.current);
        timer.current = setTimeout(() => onChange(target.value.trim() || undefined), PAUSE_MS);
      }}
    />
  );
}

import { isLoopback } from '@muster/contracts';
import { Link } from '@tanstack/react-router';
import { type ReactNode, useState } from 'react';
import { Command } from '../ui/code';
import { Dialog } from '../ui/dialog';
import { Field, Input } from '../ui/form';
import { FieldRow } from '../ui/form-dialog';
import { Section } from '../ui/page';
import { runnerCommand } from './join-command';

export function AddRunner({ onClose }: { onClose: () => void }): ReactNode {
  const [tags, setTags] = useState('');
  const [slots, setSlots] = useState('4');
  const isLocal = isLoopback(location.hostname);
  return (
    <Dialog title="Add a runner" description="It appears here as soon as it has joined." onClose={onClose}>
      <FieldRow>
        <Field name="tags" label="Tags" hint="With commas between them.">
          <Input placeholder="gpu, macos" value={tags} onChange={({ target }) => setTags(target.value)} />
        </Field>
        <Field name="slots" label="Slots" hint="How many runs it takes at once.">
          <Input type="number" min={1} value={slots} onChange={({ target }) => setSlots(target.value)} />
        </Field>
      </FieldRow>
      <Section title="On the stack's machine">
        <Command text={runnerCommand(['runner'], tags, slots)} />
      </Section>
      <Section title="On another machine">
        {isLocal && (
          <>
            <p className="text-muted">The stack must be open to other machines. HOST is its name there.</p>
            <Command text="muster up --host 0.0.0.0 --tls-cert cert.pem --tls-key key.pem" />
          </>
        )}
        <p className="text-muted">
          <Link to="/settings/tokens" search={{ new: 'runner' }} className="link">
            Make a runner token
          </Link>
          , and paste it when this asks for one.
        </p>
        <Command
          text={runnerCommand(
            ['join', isLocal ? `https://HOST:${location.port || 80}` : location.origin],
            tags,
            slots,
          )}
        />
      </Section>
    </Dialog>
  );
}

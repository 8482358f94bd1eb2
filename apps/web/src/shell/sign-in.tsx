import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { signIn, signInError } from '../api/session';
import { useStore } from '../api/store';
import { Command } from '../ui/code';
import { Field, Form, Input } from '../ui/form';
import { Card } from '../ui/page';
import { Notice } from '../ui/states';
import logo from './logo.svg';

export function SignIn(): ReactNode {
  const error = useStore(signInError);
  const attempt = useMutation({ mutationFn: signIn });
  return (
    <main className="flex min-h-dvh items-center justify-center bg-sunken p-4">
      <Card className="flex w-full max-w-sm flex-col gap-5 p-6 shadow-sm">
        <img src={logo} alt="" className="size-9" />
        <div className="flex flex-col gap-2">
          <h1 className="text-lg font-semibold">Sign in to Muster</h1>
          <p className="text-muted">Run this in a terminal. It opens this page, signed in.</p>
          <Command text="muster open" />
        </div>
        {error && <Notice tone="bad">{error}</Notice>}
        <hr />
        <Form
          action={attempt}
          verb="Sign in"
          look="plain"
          onSubmit={(read) => attempt.mutate({ token: read('token') ?? '' })}
        >
          <Field
            name="token"
            label="Or paste a token"
            hint="It is exchanged for a session, and not kept in the browser."
          >
            <Input type="password" required />
          </Field>
        </Form>
      </Card>
    </main>
  );
}

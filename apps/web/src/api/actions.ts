import { messageOf, operations, type Output, roleIncludes } from '@muster/contracts';
import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { toast } from '../ui/toasts';
import { ask, type Asked, type OperationName, queryClient, useApi } from './queries';

export interface ActionOptions<Name extends OperationName> {
  /** Said once it is done. */
  done?: string;
  onDone?: (output: Output<Name>, input: Asked<Name>) => unknown;
  /** A form shows the error in its place. Otherwise it is a toast. */
  showsOwnError?: boolean;
}

export type Action<Name extends OperationName> = UseMutationResult<Output<Name>, Error, Asked<Name>> & {
  isAllowed: boolean;
};

/** Whether the signed-in token's role may call it. */
export function useIsAllowed(name: OperationName): boolean {
  const { role } = operations[name];
  const caller = useApi('getCaller', {}).data;
  return caller !== undefined && (role === 'any' || roleIncludes(caller.role, role));
}

/** A change. Whatever is on the screen is read again after it. */
export function useAction<Name extends OperationName>(
  name: Name,
  { done, onDone, showsOwnError }: ActionOptions<Name> = {},
): Action<Name> {
  const mutation = useMutation({
    mutationFn: (input: Asked<Name>) => ask(name, input),
    onSuccess: (output, input) => {
      if (done) toast(done);
      onDone?.(output, input);
    },
    onError: (error) => showsOwnError || toast(messageOf(error), 'bad'),
    onSettled: () => void queryClient.invalidateQueries(),
  });
  return { ...mutation, isAllowed: useIsAllowed(name) };
}

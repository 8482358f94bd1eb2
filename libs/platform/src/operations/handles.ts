import type { Operation, OutputOf, ParsedInputOf } from '@muster/contracts';
import { Catch, type RpcExceptionFilter, UseFilters } from '@nestjs/common';
import { Ctx, MessagePattern, Payload } from '@nestjs/microservices';
import { type Observable, throwError } from 'rxjs';
import type { z } from 'zod';

export interface RequestContext {
  operationName: string;
  idempotencyKey?: string;
  /** The name of the token with which a person or a program asked. */
  actor?: string;
}

/** What `OperationServer` finds beside each handler. */
export interface HandlerExtras {
  operationName: string;
  input: z.ZodType;
}

/** Nest's default would replace every error with "Internal server error". */
@Catch()
class KeepError implements RpcExceptionFilter {
  catch(error: unknown): Observable<never> {
    return throwError(() => error);
  }
}

type HandlerDecorator<Input, Output> = <
  Method extends (input: Input, request: RequestContext) => Output | Promise<Output>,
>(
  target: object,
  key: string,
  descriptor: TypedPropertyDescriptor<Method>,
) => void;

/** Marks a controller's method as the handler of an operation. It gets the validated input. */
export function Handles<Op extends Operation>(
  operation: Op,
): HandlerDecorator<ParsedInputOf<Op>, OutputOf<Op>> {
  return (target, key, descriptor) => {
    const extras: HandlerExtras = { operationName: operation.name, input: operation.input };
    Payload()(target, key, 0);
    Ctx()(target, key, 1);
    UseFilters(new KeepError())(target, key, descriptor);
    MessagePattern(operation.subject, extras)(target, key, descriptor);
  };
}

import { MusterError, type Problem } from '@muster/contracts';
import { Log } from '@muster/platform';
import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException, Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';

/** Our own errors as they are, and those of Nest and Fastify by their status. */
export function problemOf(error: unknown, bodyLimit?: number): Problem {
  if (error instanceof MusterError) return error.toProblem();
  const { statusCode = 500, message = '' } = error as { statusCode?: number; message?: string };
  const status = error instanceof HttpException ? error.getStatus() : statusCode;
  const problem = (...details: ConstructorParameters<typeof MusterError>): Problem =>
    new MusterError(...details).toProblem();

  if (status === 404) return problem('not_found', `${message}. GET /openapi.json lists the routes.`);
  if (status === 413) return problem('too_large', `This route takes a body of at most ${bodyLimit} bytes.`);
  if (status === 415)
    return problem('unsupported_media_type', 'Send JSON, with "Content-Type: application/json".');
  if (status < 500) return problem('invalid_input', message);
  return problem('internal', "The request failed. The gateway's log has the cause.");
}

export function headersFor({ code, retryAfterSeconds }: Problem): Record<string, string> {
  return {
    'content-type': 'application/problem+json',
    ...(code === 'unauthorized' && { 'www-authenticate': 'Bearer' }),
    ...(code === 'unavailable' && { 'retry-after': '1' }),
    ...(retryAfterSeconds !== undefined && { 'retry-after': String(retryAfterSeconds) }),
  };
}

export function sendProblem(reply: FastifyReply, error: unknown): Problem {
  const problem = problemOf(error, reply.request.routeOptions.bodyLimit);
  void reply.status(problem.status).headers(headersFor(problem)).send(problem);
  return problem;
}

@Catch()
@Injectable()
export class ProblemFilter implements ExceptionFilter {
  constructor(private readonly log: Log) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const { code } = sendProblem(host.switchToHttp().getResponse<FastifyReply>(), error);
    if (code === 'internal' && !(error instanceof MusterError))
      this.log.error({ err: error }, 'A request failed');
  }
}

import type { Fault, Problem } from '@muster/contracts';
import type { FastifyReply } from 'fastify';
import { headersFor } from '../http/problems';

function toDetail({ path, message }: Fault, place: 'query' | 'body'): object {
  const keys = (path.match(/[^.[\]]+/g) ?? []).map((key) => (/^\d+$/.test(key) ? Number(key) : key));
  const type = message === 'This field is required.' ? 'missing' : 'value_error';
  return { loc: [place, ...keys], msg: message, type };
}

/** The protocol's errors are `{detail}`: a text, or with 422 a list of the fields at fault. */
export function sendProtocolError(reply: FastifyReply, problem: Problem): FastifyReply {
  const place = reply.request.method === 'GET' ? 'query' : 'body';
  const faults = problem.faults?.map((fault) => toDetail(fault, place));
  return reply
    .status(faults ? 422 : problem.status)
    .headers({ ...headersFor(problem), 'content-type': 'application/json' })
    .send({ detail: faults ?? problem.detail });
}

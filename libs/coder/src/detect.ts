import { z } from 'zod';
import { ChatsApi } from './chats-api';
import { CoderError, hasStatus } from './errors';
import type { CoderHttp } from './http';
import { TasksApi } from './tasks-api';
import type { CoderApi } from './types';

const PREFIXES = ['/api/v2', '/api/experimental'];
const anyJson = z.union([z.array(z.unknown()), z.object({})]);

async function locate(http: CoderHttp, Api: typeof TasksApi | typeof ChatsApi): Promise<CoderApi[]> {
  for (const prefix of PREFIXES) {
    try {
      await http.get(prefix + Api.probe, anyJson);
      return [new Api(http, prefix)];
    } catch (error) {
      // An API that is switched off answers 403.
      if (!hasStatus(error, 403, 404, 405, 410)) throw error;
    }
  }
  return [];
}

/** Asks the server, since its version does not tell: either API can be switched off. Tasks come first. */
export async function detectApis(http: CoderHttp): Promise<CoderApi[]> {
  const apis = (await Promise.all([locate(http, TasksApi), locate(http, ChatsApi)])).flat();
  if (apis.length > 0) return apis;
  throw new CoderError(
    'CODER_API_ERROR',
    `${http.url} offers this token neither Coder's Tasks API nor its Chats API. Check CODER_URL, and that one is switched on.`,
  );
}

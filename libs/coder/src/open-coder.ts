import { z } from 'zod';
import { detectApis } from './detect';
import { CoderError, hasStatus, taskNotFound } from './errors';
import { CoderHttp } from './http';
import type { CoderSettings } from './settings';
import { listTemplates } from './templates';
import type { Coder, CoderApi, CoderTask, CoderTaskRef } from './types';

/** So that an upgrade of the server is noticed. */
const DETECTION_LASTS_MS = 60_000;

function requireText(text: string, what: string): void {
  if (text.trim() === '') throw new CoderError('VALIDATION_ERROR', `The ${what} is empty.`);
}

/** Makes no request until it is used, and remembers nothing but which APIs the server has. */
export function openCoder(settings: CoderSettings): Coder {
  const http = new CoderHttp(settings);
  let detection: { apis: Promise<CoderApi[]>; until: number } | undefined;

  function apis(): Promise<CoderApi[]> {
    if (detection && Date.now() < detection.until) return detection.apis;
    detection = { apis: detectApis(http), until: Date.now() + DETECTION_LASTS_MS };
    detection.apis.catch(() => (detection = undefined));
    return detection.apis;
  }

  async function fromAll<T>(read: (api: CoderApi) => Promise<T>): Promise<T[]> {
    return Promise.all((await apis()).map(read));
  }

  async function onTask<T>(task: CoderTaskRef, act: (api: CoderApi, id: string) => Promise<T>): Promise<T> {
    const { id, api: known } = typeof task === 'string' ? { id: task, api: undefined } : task;
    if (!z.guid().safeParse(id).success) throw taskNotFound(id);
    for (const api of await apis()) {
      try {
        if (!known || known === api.name) return await act(api, id);
      } catch (error) {
        if (!hasStatus(error, 404)) throw error;
      }
    }
    throw taskNotFound(id);
  }

  return {
    url: settings.url,
    apis: async () => (await apis()).map(({ name }) => name),
    list: async () => (await fromAll((api) => api.list())).flat(),
    find: async (name) => (await fromAll((api) => api.find(name))).find(Boolean),
    get: (task) => onTask(task, (api, id) => api.get(id)),
    create: async (task): Promise<CoderTask> => {
      requireText(task.prompt, 'prompt');
      const [first, second] = (await apis()) as [CoderApi, CoderApi?];
      return (task.template ? first : (second ?? first)).create(task);
    },
    send: async (task, input) => {
      requireText(input, 'input');
      return onTask(task, (api, id) => api.send(id, input));
    },
    logs: (task, { after = -1 } = {}) => onTask(task, (api, id) => api.logs(id, after)),
    pause: (task) => onTask(task, (api, id) => api.pause(id)),
    resume: (task) => onTask(task, (api, id) => api.resume(id)),
    delete: (task) => onTask(task, (api, id) => api.delete(id)),
    templates: () => listTemplates(http),
  };
}

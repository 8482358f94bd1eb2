import { runnerProtocol, SUBJECTS } from '@muster/contracts';

const REQUESTS = new Set(Object.values(runnerProtocol).map(({ subject }) => subject));
const LITERAL = /^[\w-]{1,64}(\.[\w-]{1,64}){0,7}$/;

function isUnder(prefix: string, subject: string): boolean {
  return LITERAL.test(subject) && subject.startsWith(`${prefix}.`);
}

/** A runner may ask the services, and pull the parts of their answers. Only it may get the answer. */
export function mayPublish(runnerId: string, subject: string, reply: string | undefined): boolean {
  if (reply === undefined || !isUnder(SUBJECTS.runnerInbox(runnerId), reply)) return false;
  return REQUESTS.has(subject) || isUnder(SUBJECTS.chunks(runnerId), subject);
}

export function maySubscribe(runnerId: string, subject: string): boolean {
  return (
    subject === SUBJECTS.orders(runnerId) ||
    isUnder(SUBJECTS.chunks(runnerId), subject) ||
    isUnder(SUBJECTS.runnerInbox(runnerId), subject.replace(/\.[*>]$/, '.any'))
  );
}

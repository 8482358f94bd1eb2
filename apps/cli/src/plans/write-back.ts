import { messageOf, type Plan, type Submission } from '@muster/contracts';
import { writeBack } from '@muster/plans';
import { chmod, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { relative } from 'node:path';
import { count, say } from '../support/output';
import { readBytes, warn } from './source-file';

/** By renaming, so that a crash or a full disk never leaves the user's file half written. */
async function replaceFile(file: string, bytes: Uint8Array): Promise<void> {
  const path = await realpath(file);
  const temporary = `${path}.${process.pid}.tmp`;
  try {
    await writeFile(temporary, bytes, { flush: true });
    await chmod(temporary, (await stat(path)).mode);
    await rename(temporary, path);
  } finally {
    await rm(temporary, { force: true });
  }
}

/** If the plan asks for it, marks its completed tasks in its file, as that file is now. A failure is only a warning. */
export async function markFinishedWork(plan: Plan, origin: Submission | null): Promise<void> {
  if (!origin?.writeBack || !origin.file || origin.hostname !== hostname()) return;
  const name = relative(process.cwd(), origin.file);
  if (plan.steps.some(({ status, attempts }) => attempts > 0 && status !== 'completed')) {
    return say(`Nothing was marked in ${name}, because the plan's own checks did not pass.`);
  }
  const completed = plan.tasks.filter(({ status }) => status === 'completed').map(({ key }) => key);
  try {
    const options = { fileName: name, tag: origin.writeBack.tag };
    const { bytes, marked } = writeBack(await readBytes(origin.file), completed, options);
    if (marked.length > 0) await replaceFile(origin.file, bytes);
    say(`Marked ${count(marked.length, 'task')} as finished in ${name}.`);
  } catch (error) {
    warn([`${name} was left as it is: ${messageOf(error)}`]);
  }
}

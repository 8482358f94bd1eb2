import { messageOf, type Plan } from '@muster/contracts';
import { writeBack } from '@muster/plans';
import { chmod, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { count, say } from '../support/output';
import { readBytes, type SourceFile, warn } from './source-file';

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

/** Marks the plan's completed tasks in its file, as that file is now. A failure is only a warning. */
export async function markFinishedWork(source: SourceFile, plan: Plan): Promise<void> {
  const completed = plan.tasks.filter(({ status }) => status === 'completed').map(({ key }) => key);
  try {
    const { bytes, marked } = writeBack(await readBytes(source.path), completed, source.options);
    if (marked.length > 0) await replaceFile(source.path, bytes);
    say(`Marked ${count(marked.length, 'task')} as finished in ${source.name}.`);
  } catch (error) {
    warn([`${source.name} was left as it is: ${messageOf(error)}`]);
  }
}

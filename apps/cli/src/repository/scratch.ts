import { Git } from '@muster/git';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const SHA_256_LENGTH = 64;

export async function withScratchFolder<T>(action: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'muster-'));
  try {
    return await action(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** An empty repository to fetch into or push from, with the same kind of object ids as `sampleId`. */
export async function createScratchRepository(folder: string, sampleId: string): Promise<Git> {
  const git = new Git({ cwd: folder }).at(folder, { bare: true });
  const format = sampleId.length === SHA_256_LENGTH ? 'sha256' : 'sha1';
  await git.run(['init', '--quiet', '--bare', '--template=', `--object-format=${format}`]);
  return git;
}

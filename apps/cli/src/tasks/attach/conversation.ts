import { type Environment, findProgram } from '@muster/coding-agents';
import { copyFile, mkdir, readdir, realpath, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';

/** Claude Code shortens longer names in a way of its own. */
const MAX_CLAUDE_FOLDER_NAME = 200;

async function findNewest(paths: string[]): Promise<string | undefined> {
  const times = await Promise.all(
    paths.map((path) =>
      stat(path).then(
        ({ mtimeMs }) => mtimeMs,
        () => -1,
      ),
    ),
  );
  const newest = Math.max(0, ...times);
  return paths[times.indexOf(newest)];
}

/** Claude Code files a conversation under the folder that it was held in, so it is copied to the new one. */
async function resumeClaudeCode(
  sessionId: string,
  folder: string,
  env: Environment,
): Promise<string[] | undefined> {
  const program = await findProgram('claude', env);
  const projects = join(env.CLAUDE_CONFIG_DIR || join(env.HOME ?? '/', '.claude'), 'projects');
  const fileIn = (name: string): string => join(projects, name, `${sessionId}.jsonl`);
  const source = await findNewest((await readdir(projects).catch(() => [])).map(fileIn));
  const name = (await realpath(folder)).normalize('NFC').replace(/[^a-zA-Z0-9]/g, '-');
  if (!program || !source || name.length > MAX_CLAUDE_FOLDER_NAME) return undefined;
  if (source !== fileIn(name)) {
    await mkdir(dirname(fileIn(name)), { recursive: true, mode: 0o700 });
    await copyFile(source, fileIn(name));
  }
  return [program, '--resume', sessionId];
}

async function resumeCodex(
  sessionId: string,
  folder: string,
  env: Environment,
): Promise<string[] | undefined> {
  const program = await findProgram('codex', env);
  if (!program) return undefined;
  const sessions = join(env.CODEX_HOME || join(env.HOME ?? '/', '.codex'), 'sessions');
  const files = await readdir(sessions, { recursive: true }).catch(() => []);
  const isKnown = files.some((file) => file.endsWith(`${sessionId}.jsonl`));
  return isKnown ? [program, 'resume', '--cd', folder, sessionId] : undefined;
}

/** The command that goes on with a coding agent's conversation in `folder`, if this machine has both. */
export async function resumeCommand(
  sessionId: string,
  folder: string,
  env: Environment,
): Promise<string[] | undefined> {
  if (!/^\w[\w-]*$/.test(sessionId)) return undefined;
  return (await resumeClaudeCode(sessionId, folder, env)) ?? resumeCodex(sessionId, folder, env);
}

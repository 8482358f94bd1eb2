import { requirePrograms } from '../servers/programs';
import { StackError } from '../stack-error';
import type { Installation } from './installation';

/** Runs the package manager. All its output goes to standard error. */
export async function install({ what, shown, program, args }: Installation, home: string): Promise<void> {
  const { execa } = await import('execa');
  const { failed } = await execa(program, args, { stdio: ['ignore', 2, 2], reject: false });
  if (failed) {
    throw new StackError(
      `"${shown}" failed; its output is above. Put that right and run "muster setup" again, ` +
        `or install ${what} another way, on PATH.`,
    );
  }
  await requirePrograms(home).catch(() => {
    throw new StackError(
      `"${shown}" succeeded, yet a server is still missing or too old. Install ${what} another way, on PATH.`,
    );
  });
}

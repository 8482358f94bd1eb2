import { LIMITS } from '../limits';
import type { FieldFault } from '../validation';
import type { PlanFile } from './plan-file';
import { isLocalRepository } from './repository';

/** What keeps a well-formed plan from being started. Its `repo` must be filled in by now. */
export function submissionFaults(plan: PlanFile): FieldFault[] {
  const { repo, base, branch, tasks, defaults, setup, copy } = plan;
  const faults: FieldFault[] = [];
  if (repo && isLocalRepository(repo) && !/^(\/|file:)/.test(repo)) {
    faults.push({ path: ['repo'], message: 'Must be a URL or an absolute path.' });
  }
  for (const [field, value] of Object.entries({ base, branch })) {
    if (value && !repo)
      faults.push({ path: [field], message: 'Needs a repository. Set "repo", or pass --repo.' });
  }
  if (JSON.stringify([defaults, setup, copy]).length * tasks.length > LIMITS.planInheritedBytes) {
    const message =
      'Copied into every task, defaults, setup and copy come to over 32 MB. Put long scripts in files.';
    faults.push({ path: ['defaults'], message });
  }
  return faults;
}

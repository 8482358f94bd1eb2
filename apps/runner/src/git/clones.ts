import { type Git, locateRepository } from '@muster/git';
import { Clone } from './clone';
import type { StateFolder } from './state-folder';

/** Gives one `Clone` for each repository, however its path is spelt. */
export class Clones {
  private readonly byUrl = new Map<string, Promise<Clone>>();

  constructor(
    private readonly git: Git,
    private readonly state: StateFolder,
  ) {}

  async of(pathOrUrl: string): Promise<Clone> {
    const known = this.byUrl.get(pathOrUrl);
    if (known) return known;
    const origin = await locateRepository(this.git, pathOrUrl, this.state.clones);
    const opening = this.byUrl.get(origin.url) ?? this.open(new Clone(origin, this.git, this.state));
    this.byUrl.set(origin.url, opening);
    return opening;
  }

  all(): Promise<Clone[]> {
    return Promise.all(this.byUrl.values());
  }

  private async open(clone: Clone): Promise<Clone> {
    // A lock that stays in the way is named by the command that meets it.
    await clone.breakLocks().catch(() => undefined);
    return clone;
  }
}

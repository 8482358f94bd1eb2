import type { PullRequest } from '@muster/contracts';

export interface Proposal {
  /** The repository, such as `group/project`. */
  path: string;
  branch: string;
  base: string;
  title: string;
  body: string;
  draft: boolean;
}

export type OpenRequest = Omit<PullRequest, 'created'>;

/** A git host that takes pull or merge requests. */
export interface Forge {
  findRequest(proposal: Proposal): Promise<OpenRequest | undefined>;
  createRequest(proposal: Proposal): Promise<OpenRequest>;
}

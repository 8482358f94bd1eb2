import { GitWorkspaces, type GitWorkspacesOptions } from './git-workspaces';

export type { GitWorkspaces };

export function createGitWorkspaces(options: GitWorkspacesOptions): GitWorkspaces {
  return new GitWorkspaces(options);
}

import type { Sandbox } from '@muster/testing';
import { execa } from 'execa';
import type { Commit } from '../check/evidence';

/** The git repository in which plans land their work. */
export class Repository {
  readonly path: string;

  constructor(private readonly sandbox: Sandbox) {
    this.path = sandbox.folder('repository');
  }

  async create(): Promise<void> {
    await this.git('init', '--initial-branch=main');
    await this.git(
      '-c',
      'user.name=Chaos',
      '-c',
      'user.email=chaos@localhost',
      'commit',
      '--allow-empty',
      '-mBase',
    );
  }

  async commitsOn(branch: string): Promise<Commit[]> {
    const commits: Commit[] = [];
    for (const id of await this.git('rev-list', '--reverse', '--ignore-missing', branch, '^main')) {
      commits.push({ id, marks: (await this.git('grep', '-h', '', id)).sort() });
    }
    return commits;
  }

  private async git(...args: string[]): Promise<string[]> {
    const options = { cwd: this.path, env: this.sandbox.env, extendEnv: false, lines: true } as const;
    return (await execa('git', args, options)).stdout;
  }
}

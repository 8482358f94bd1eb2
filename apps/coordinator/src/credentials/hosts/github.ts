import { z } from 'zod';
import type { Answer, HostApi } from './host-api';
import type { Forge, OpenRequest, Proposal } from './forge';

const requestSchema = z
  .object({ number: z.number(), html_url: z.string(), draft: z.boolean().default(false) })
  .transform(({ number, html_url, draft }): OpenRequest => ({ url: html_url, number, draft }));

/** These have their API at `api.HOST`. An Enterprise Server has it under `/api/v3`. */
export function isHostedByGitHub(host: string): boolean {
  return /^(github\.com|[\w-]+\.ghe\.com)(:443)?$/.test(host);
}

/** GitHub's REST API. */
export class GitHub implements Forge {
  constructor(private readonly api: HostApi) {}

  async findRequest({ path, branch, base }: Proposal): Promise<OpenRequest | undefined> {
    const query = new URLSearchParams({ state: 'open', head: `${path.split('/')[0]}:${branch}`, base });
    const answer = await this.send(path, `pulls?${query}`);
    return this.api.read(answer, z.array(requestSchema), `list the pull requests of ${path}`)[0];
  }

  async createRequest({ path, branch, base, title, body, draft }: Proposal): Promise<OpenRequest> {
    const answer = await this.send(path, 'pulls', { head: branch, base, title, body, draft });
    return this.api.read(answer, requestSchema, `open a pull request in ${path}`);
  }

  private send(repository: string, resource: string, body?: object): Promise<Answer> {
    const { host, secret } = this.api.credential;
    const path = `/repos/${repository.split('/').map(encodeURIComponent).join('/')}/${resource}`;
    const headers = { authorization: `Bearer ${secret}`, accept: 'application/vnd.github+json' };
    return isHostedByGitHub(host)
      ? this.api.send(path, { body, headers, subdomain: 'api' })
      : this.api.send(`/api/v3${path}`, { body, headers });
  }
}

import type { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import type { GitServer } from './git-server';

type Fields = Record<string, unknown>;
type Reply = [status: number, body: unknown, headers?: Record<string, string>];
type Route = [pattern: RegExp, reply: (parts: string[], fields: Fields) => Reply];

/** Answers the API calls that come to a git server, beside its repositories. */
abstract class Forge {
  /** Pull or merge requests, with the fields that they were made with. */
  readonly requests: Fields[] = [];
  /** Given in turn, in place of the next answers. */
  readonly mishaps: Reply[] = [];
  protected abstract readonly routes: Route[];

  constructor(protected readonly git: GitServer) {
    git.intercept = (request, response) => {
      const isApi = request.url?.startsWith('/api/') ?? false;
      if (isApi) void this.serve(request, response);
      return isApi;
    };
  }

  protected abstract refuse(request: IncomingMessage): Reply | undefined;

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname, searchParams } = new URL(request.url ?? '', 'http://localhost');
    const fields = {
      ...Object.fromEntries(searchParams),
      ...(JSON.parse((await text(request)) || '{}') as Fields),
    };
    const call = `${request.method} ${pathname}`;
    const [pattern, reply] = this.routes.find(([each]) => each.test(call)) ?? [];
    const parts = pattern?.exec(call)?.slice(1).map(decodeURIComponent) ?? [];
    const [status, body, headers] = this.mishaps.shift() ??
      (reply && (this.refuse(request) ?? reply(parts, fields))) ?? [404, { message: 'Not Found' }];
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  }
}

/** The part of GitLab's REST API that Muster uses. */
export class GitLabStandIn extends Forge {
  readonly namespaces = Array.from({ length: 205 }, (_, index) => {
    const path = index === 0 ? 'me' : `group${index}`;
    return { id: index + 1, name: path, path, full_path: path, kind: index === 0 ? 'user' : 'group' };
  });
  readonly projects = new Map<string, Fields>();

  protected readonly routes: Route[] = [
    [/^GET \/api\/v4\/user$/, () => [200, { username: 'me' }]],
    [/^GET \/api\/v4\/namespaces$/, (_, fields) => this.pageOfNamespaces(fields)],
    [/^GET \/api\/v4\/namespaces\/(\d+)$/, ([id]) => [200, this.namespaces[Number(id) - 1]]],
    [/^POST \/api\/v4\/projects$/, (_, fields) => this.createProject(fields)],
    [
      /^GET \/api\/v4\/projects\/([^/]+)$/,
      ([path = '']) =>
        this.projects.has(path)
          ? [200, this.projects.get(path)]
          : [404, { message: '404 Project Not Found' }],
    ],
    [
      /^GET \/api\/v4\/projects\/[^/]+\/merge_requests$/,
      (_, { source_branch }) => [200, this.requests.filter((each) => each.source_branch === source_branch)],
    ],
    [
      /^POST \/api\/v4\/projects\/([^/]+)\/merge_requests$/,
      ([path], fields) => {
        const iid = this.requests.length + 1;
        const web_url = `http://${this.git.host}/${path}/-/merge_requests/${iid}`;
        this.requests.push({ ...fields, iid, web_url, draft: String(fields.title).startsWith('Draft:') });
        return [201, this.requests.at(-1)];
      },
    ],
  ];

  protected refuse({ headers }: IncomingMessage): Reply | undefined {
    return headers['private-token'] === this.git.token ? undefined : [401, { message: '401 Unauthorized' }];
  }

  private pageOfNamespaces({ page = 1, per_page = 20 }: Fields): Reply {
    const size = Math.min(100, Number(per_page));
    const end = Number(page) * size;
    const next = end < this.namespaces.length ? String(Number(page) + 1) : '';
    return [200, this.namespaces.slice(end - size, end), { 'x-next-page': next }];
  }

  private createProject({ path: name, namespace_id = 1, visibility }: Fields): Reply {
    const path = `${this.namespaces[Number(namespace_id) - 1]?.full_path}/${String(name)}`;
    const taken = ['has already been taken'];
    if (this.projects.has(path)) return [400, { message: { name: taken, path: taken } }];
    const url = this.git.create(path);
    this.projects.set(path, { web_url: url.replace(/\.git$/, ''), http_url_to_repo: url, visibility });
    return [201, this.projects.get(path)];
  }
}

/** The part of a GitHub Enterprise Server's REST API that Muster uses. */
export class GitHubStandIn extends Forge {
  protected readonly routes: Route[] = [
    [
      /^GET \/api\/v3\/repos\/([^/]+)\/[^/]+\/pulls$/,
      ([owner], { head }) => [200, this.requests.filter((each) => `${owner}:${String(each.head)}` === head)],
    ],
    [
      /^POST \/api\/v3\/repos\/([^/]+\/[^/]+)\/pulls$/,
      ([path], fields) => {
        const number = this.requests.length + 1;
        this.requests.push({ ...fields, number, html_url: `http://${this.git.host}/${path}/pull/${number}` });
        return [201, this.requests.at(-1)];
      },
    ],
  ];

  protected refuse({ headers }: IncomingMessage): Reply | undefined {
    return headers.authorization === `Bearer ${this.git.token}`
      ? undefined
      : [401, { message: 'Bad credentials' }];
  }
}

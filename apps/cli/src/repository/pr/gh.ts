import { type Endpoint, headOf, type PullRequest } from '@muster/contracts';
import { execa } from 'execa';
import { z } from 'zod';
import { CliError } from '../../support/exit';

const OPTIONS = { reject: false, timeout: 60_000, env: { GH_PROMPT_DISABLED: '1' } } as const;

const listSchema = z.array(
  z.object({
    url: z.string(),
    number: z.number(),
    isDraft: z.boolean(),
    isCrossRepository: z.boolean().optional(),
  }),
);

interface Proposal {
  branch: string;
  base: string;
  title: string;
  body: string;
  draft: boolean;
}

const hostOf = ({ protocol, hostname, host }: Endpoint): string => (protocol === 'ssh' ? hostname : host);

export async function isGhLoggedIn(endpoint: Endpoint): Promise<boolean> {
  const status = await execa('gh', ['auth', 'status', `--hostname=${hostOf(endpoint)}`], {
    ...OPTIONS,
    input: '',
  });
  return status.exitCode === 0;
}

async function gh(args: string[], input = ''): Promise<string> {
  const { exitCode, stdout, stderr, shortMessage } = await execa('gh', args, { ...OPTIONS, input });
  if (exitCode === 0) return stdout;
  throw new CliError(
    `gh ${args[0]} ${args[1]} failed: ${headOf(stderr.trim() || (shortMessage ?? ''), 2000)}`,
  );
}

/** Opens the request as the user, whose token never leaves `gh`. */
export async function openWithGh(endpoint: Endpoint, proposal: Proposal): Promise<PullRequest> {
  const { branch, base, title, body, draft } = proposal;
  const place = [`--repo=${hostOf(endpoint)}/${endpoint.path}`, `--head=${branch}`, `--base=${base}`];
  const listed = await gh([
    'pr',
    'list',
    ...place,
    '--state=open',
    '--json=url,number,isDraft,isCrossRepository',
  ]);
  // A fork may have a branch of the same name.
  const open = listSchema.parse(JSON.parse(listed)).find(({ isCrossRepository }) => !isCrossRepository);
  if (open) return { url: open.url, number: open.number, draft: open.isDraft, created: false };

  const output = await gh(
    ['pr', 'create', ...place, `--title=${title}`, '--body-file=-', ...(draft ? ['--draft'] : [])],
    body,
  );
  const [url, number] = /\S+\/pull\/(\d+)/.exec(output) ?? [];
  if (!url) throw new CliError(`gh did not say where the request is: ${headOf(output, 2000)}`);
  return { url, number: Number(number), draft, created: true };
}

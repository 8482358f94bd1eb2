import { eventually, type ModelRequest, type Sandbox, type TestStack } from '@muster/testing';
import { execFileSync } from 'node:child_process';

// A project in mid-flight, with something in every view. The model is scripted.

const projectId = 'shop';
const model = { provider: 'anthropic', model: 'scripted', price: { input: 300, output: 1500 } };
const AGENTS = {
  lead: { name: 'Lead', role: 'Tech lead', description: 'Splits work and decides.' },
  api: {
    name: 'API',
    role: 'Backend engineer',
    reportsTo: 'lead',
    scope: 'backend',
    capabilities: ['node', 'sql'],
  },
  web: {
    name: 'Web',
    role: 'Frontend engineer',
    reportsTo: 'lead',
    scope: 'frontend',
    capabilities: ['react'],
  },
  qa: { name: 'QA', role: 'Test engineer', reportsTo: 'lead', scope: 'tests' },
  docs: { name: 'Docs', role: 'Technical writer', scope: 'docs' },
};
const LIMITER = `import { counts } from './store.js';

export function limit(perMinute) {
  return async (request, response, next) => {
    const used = await counts.add(request.ip);
    if (used <= perMinute) return next();
    response.status(500).end();
  };
}
`;
const TESTS = String.raw`printf '\033[32m✓\033[0m allows a client under its limit\n\033[32m✓\033[0m refuses one over it\n\033[1m2 passed\033[0m\n'`;

const json = (answer: object) => ({ text: JSON.stringify(answer) });
const call = (name: string, input: object, text?: string) => ({ text, toolCalls: [{ name, input }] });
const never = new Promise<never>(() => undefined);

function judge({ system, prompt }: ModelRequest) {
  if (system.includes('You plan')) {
    const task = { verify: ['test -s server.js'], acceptance: ['It has a test.'] };
    return json({
      name: 'Health check',
      tasks: [
        { id: 'route', title: 'Add the route', prompt: 'Add GET /health.', ...task },
        { id: 'page', title: 'Document it', prompt: 'Describe GET /health.', dependsOn: ['route'], ...task },
      ],
    });
  }
  if (system.includes('You choose')) return json({ agent: 'api', reason: 'It is backend work.' });
  if (system.includes('You decide'))
    return json({
      action: 'escalate',
      reason: 'The staging database cannot be reached, which no agent can mend.',
    });
  if (!system.includes('You review')) return undefined;
  return prompt.includes('+    response.status(500)')
    ? json({
        verdict: 'reject',
        reason: 'A client over its limit gets 500.',
        changes: ['Answer 429, with Retry-After.'],
      })
    : json({ verdict: 'accept', reason: 'It meets each criterion.' });
}

export function demoScript(request: ModelRequest) {
  const { prompt, system, toolResults } = request;
  const steps = (...answers) => answers[Math.min(toolResults.length, answers.length - 1)];
  const judged = judge(request);
  if (judged) return judged;
  if (prompt.includes('of a discussion among')) {
    const isApi = system.includes('agent api');
    if (prompt.includes('Vote for the proposal'))
      return json({
        vote: prompt.includes('session') && isApi ? 2 : 1,
        reason: 'It has the fewest moving parts.',
      });
    return json(
      isApi
        ? { proposal: 'Keep it in **Redis**.', argument: 'Every replica sees the same value.' }
        : { proposal: 'Keep it in PostgreSQL.', argument: 'We run it already.' },
    );
  }
  if (prompt.includes('Answer 429, with'))
    return steps(
      call('edit_file', {
        path: 'limit.js',
        old_text: 'status(500)',
        new_text: "status(429).set('Retry-After', '60')",
      }),
      { text: 'A client over its limit now gets **429** with `Retry-After`.' },
    );
  if (prompt.startsWith('Write the limiter'))
    return steps(
      {
        thinking: 'First, see how requests are handled.',
        ...call('read_file', { path: 'server.js' }, 'I will read the server first.'),
      },
      call('write_file', { path: 'limit.js', content: LIMITER }),
      call('run_command', { command: TESTS }),
      {
        text: '## Done\n\nThe limiter is in `limit.js`:\n\n- it counts requests **per client**\n- the limit is an argument\n\n```js\napp.use(limit(600));\n```',
      },
    );
  if (prompt.startsWith('Survey'))
    return steps(
      call('spawn_agents', {
        agents: ['api', 'web'].map((agent_name) => ({ agent_name, task: 'List your dependencies.' })),
      }),
      { text: 'Both are up to date.' },
    );
  if (prompt.startsWith('Remove'))
    return steps(call('run_command', { command: 'git rm -r legacy/throttle && npm run docs:build' }), {
      text: 'Removed.',
    });
  if (/^(Show|Test)/.test(prompt))
    return steps(call('read_file', { path: 'server.js' }, 'I will look at the routes.'), never);
  const path = `${/^\w+ (?:the )?(\w+)/.exec(prompt)?.[1] ?? 'notes'}.md`;
  return steps(call('write_file', { path, content: `# ${path}\n` }), { text: `Done. See \`${path}\`.` });
}

const RATE_LIMITING = [
  {
    id: 'design',
    title: 'Choose where counts live',
    prompt: 'Describe the design.',
    discuss: { agents: ['api', 'lead'] },
  },
  {
    id: 'store',
    title: 'Add the counter store',
    prompt: 'Write the store.',
    agent: 'api',
    dependsOn: 'design',
  },
  {
    id: 'config',
    title: 'Make limits a setting',
    prompt: 'Write the settings.',
    scope: 'backend',
    dependsOn: 'design',
  },
  {
    id: 'limiter',
    title: 'Write the middleware',
    prompt: 'Write the limiter.',
    agent: 'api',
    dependsOn: ['store', 'config'],
    verify: TESTS,
    acceptance: 'A client over its limit gets 429.',
  },
  {
    id: 'banner',
    title: 'Show a retry banner',
    prompt: 'Show a banner on 429.',
    agent: 'web',
    dependsOn: 'limiter',
  },
  {
    id: 'load',
    title: 'Test under load',
    prompt: 'Test the limiter under load.',
    agent: 'qa',
    dependsOn: 'limiter',
  },
  {
    id: 'cleanup',
    title: 'Remove the old throttle',
    prompt: 'Remove the old throttle.',
    agent: 'docs',
    dependsOn: 'limiter',
  },
  {
    id: 'release',
    title: 'Write release notes',
    prompt: 'Write the notes.',
    agent: 'docs',
    dependsOn: ['banner', 'load', 'cleanup'],
  },
];

/** For a stack with six slots whose model follows `demoScript`. Gives a path under /ui for each view. */
export async function fillDemo(sandbox: Sandbox, { client }: TestStack): Promise<string[]> {
  const repo = sandbox.folder('shop');
  const start =
    'git init -qb main; echo "app.listen(3000);" > server.js; git add .; git -c user.name=T -c user.email=t@localhost commit -qm Start';
  execFileSync('/bin/sh', ['-ec', start], { cwd: repo, env: sandbox.env });
  await client.createProject({
    id: projectId,
    name: 'Shop',
    maxConcurrentWorkers: 8,
    knowledge: 'Node 20 and Express. Prices are in cents.',
  });
  const agents = Object.fromEntries(
    Object.entries(AGENTS).map(([id, agent]) => [id, { ...model, ...agent }]),
  );
  await client.applyManifest({ projectId, agents });
  await client.setBudget({ projectId, scope: 'project', id: projectId, tokens: 5_000_000, period: 'month' });

  const submit = async (plan: object) => (await client.createPlan({ projectId, plan })).id;
  const planId = await submit({
    name: 'Rate limiting',
    repo,
    budget: { tokens: 2_000_000 },
    tasks: RATE_LIMITING,
  });
  await submit({
    name: 'Nightly checks',
    tasks: [
      { id: 'lint', title: 'Lint', command: 'true' },
      { id: 'unit', title: 'Unit tests', command: TESTS },
    ],
  });
  await submit({
    name: 'Upgrade to Node 22',
    tasks: [
      { id: 'build', title: 'Build the image', command: 'echo "sharp: no binary for Node 22" >&2; exit 1' },
      { id: 'ship', title: 'Ship it', command: 'true', dependsOn: 'build' },
    ],
  });
  await submit({
    name: 'Order history',
    tasks: [
      {
        id: 'migrate',
        title: 'Migrate the orders table',
        command: 'echo "connection refused" >&2; exit 2',
        triage: true,
      },
    ],
  });
  const run = await client.createRun({ projectId, agent: 'lead', prompt: 'Survey our dependencies.' });
  await client.createRun({ projectId, command: 'python train.py', tags: ['gpu'] });
  const discussion = await client.createDiscussion({
    projectId,
    topic: 'Where should sessions be kept?',
    agents: ['api', 'web'],
    rounds: 1,
  });
  for (const title of ['Fix the flaky checkout test', 'Add dark mode to receipts', 'Audit the cookie banner'])
    await client.createTask({ projectId, title });
  await client.createSchedule({
    projectId,
    name: 'Update dependencies',
    cron: '0 3 * * 1',
    agentId: 'api',
    prompt: 'Update the dependencies.',
  });
  await client.ingestDocument({
    projectId,
    name: 'runbook.md',
    content: '# Runbook\n\nRestart the worker before the API.',
  });
  await client.createTrigger({
    projectId,
    name: 'summarise',
    on: 'on_document_ingested',
    filter: { 'data.name': 'specs/*' },
    agentId: 'docs',
    prompt: 'Summarise it.',
  });
  await client.createEntity({ projectId, type: 'Service', name: 'Checkout' });
  await client.sendMessage({ projectId, recipient: 'lead', body: 'Keep the limits generous at first.' });

  const approval = await eventually(async () => {
    const [open] = (await client.listApprovals({ projectId, planId })).items;
    if (!open) throw new Error('The plan has not come to its approval.');
    return open;
  });
  const limiter = (await client.getPlan({ projectId, planId })).tasks.find(({ key }) => key === 'limiter')!;
  const own = [
    `plans/${planId}`,
    `tasks/${limiter.id}`,
    `runs/${limiter.runId}`,
    `runs/${run.id}`,
    `approvals/${approval.id}`,
    `discussions/${discussion.id}`,
    'team/api',
  ];
  return [...FLEET_VIEWS, ...[...own, ...PROJECT_VIEWS].map((path) => `/projects/${projectId}/${path}`)];
}

const SETTINGS = [
  'projects',
  'mcp-servers',
  'budgets',
  'credentials',
  'tokens',
  'webhooks',
  'audit',
  'parked',
];
export const FLEET_VIEWS = [
  '/',
  '/approvals',
  '/plans',
  '/plans/new',
  '/runs',
  '/search?q=limiter',
  '/runners',
  ...SETTINGS.map((name) => `/settings/${name}`),
];
export const PROJECT_VIEWS = ['board', 'team', 'chat', 'discussions', 'knowledge', 'schedules', 'triggers'];

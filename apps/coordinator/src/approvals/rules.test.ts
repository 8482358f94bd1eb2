import { AGENT_OPERATIONS, authorityOf } from '@muster/contracts';
import fc from 'fast-check';
import { approversOf, firstApprover, nextApprover } from './approvers';
import { cover, lacksToGrant } from './coverage';

const authority = (permissions = {}, more = {}) => authorityOf({ permissions, ...more });
const grant = (operation: string, scope: string | null, more = {}) => ({
  operations: [operation],
  scope,
  permanent: true,
  exact: false,
  ...more,
});
const isCovered = (operation: string, parameters: object, grants: object[], held = authority()) =>
  cover({ operation, parameters }, { authority: held, allowedCommands: [], grants }) !== undefined;

describe('a command prefix', () => {
  const covers = (command: string) =>
    isCovered('run_command', { command }, [grant('run_command', 'git log'), grant('run_command', 'head')]);

  test.each(['git log', "git  log --grep='a; b'", 'git log 2>&1 | head -5', 'git "log" 2>/dev/null'])(
    'covers %s',
    (command) => expect(covers(command)).toBe(true),
  );

  test.each([
    ...[
      'git logs',
      'git',
      'git log; id',
      'git log\nid',
      'git log & id',
      'git log $(id)',
      'git log `id`',
      'git log "$(id)"',
    ],
    ...[
      'git log > ~/.profile',
      'git log >/dev/null/../x',
      'git log <(id)',
      'PAGER=id git log',
      '(git log)',
      "git log 'open",
      '',
    ],
    ...["git log #'\nid #'", 'git log \\\n; id', 'git log\u00a0x; id'],
  ])('does not cover %j', (command) => expect(covers(command)).toBe(false));

  test('never covers a line to which another program is joined', () => {
    const joints = fc.constantFrom(';', '&&', '||', '|', '\n', '&', ' $(', ' `');
    const words = fc.stringMatching(/^[\w\-./= ]*$/);
    fc.assert(
      fc.property(
        words,
        joints,
        words,
        (before, joint, after) => !covers(`git log ${before}${joint}curl ${after}`),
      ),
      { seed: 5 },
    );
  });

  test('allows a deletion only if it says so, or the agent may delete', () => {
    const command = 'git clean -fd';
    expect(isCovered('run_command', { command }, [grant('run_command', 'git')])).toBe(false);
    expect(isCovered('run_command', { command }, [grant('run_command', 'git clean')])).toBe(true);
    expect(
      isCovered(
        'run_command',
        { command },
        [grant('run_command', 'git')],
        authority({ canDeleteFiles: true }),
      ),
    ).toBe(true);
    expect(isCovered('run_command', { command }, [], authority({ canRunCommands: true }))).toBe(false);
  });

  test('that is exact covers no further word', () => {
    const exact = [grant('run_command', 'rm a.txt', { exact: true })];
    expect(
      ['rm a.txt', 'rm a.txt b.txt'].map((command) => isCovered('run_command', { command }, exact)),
    ).toEqual([true, false]);
  });
});

test.each([
  ['tmp', 'tmp/a/b', true],
  ['tmp/', 'tmp/a', true],
  ['tmp', 'tmp2/a', false],
  ['tmp', 'tmp/../src/a', false],
  ['**/*.log', 'a/b.log', true],
  ['*.log', 'a/b.log', false],
  ['**', '/etc/passwd', false],
])('the scope %s and the path %s: %p', (scope, path, expected) =>
  expect(isCovered('delete_file', { path }, [grant('delete_file', scope)])).toBe(expected),
);

test.each([
  [{ agents: [{ agent_name: 'tester' }] }, true],
  [{ agents: [{ agent_name: 'tester' }, { agent_name: 'deployer' }] }, false],
  [{ tasks: [{ assignedTo: 'tester' }] }, true],
  [{ assignee: 'tester' }, true],
  [{ assignee: 'deployer' }, false],
  [{ assignee: null }, false],
])('leave to set the tester to work, and %j: %p', (parameters, expected) => {
  const held = authority({ canSpawnWorkers: false });
  expect(
    isCovered('spawn_agents', parameters, [grant('spawn_agents', 'tester', { exact: true })], held),
  ).toBe(expected);
});

test('an agent with a home folder must ask to write elsewhere, and cannot grant that', () => {
  const held = authority({}, { homeFolder: 'api', inheritedFolders: [{ path: 'docs' }] });
  expect(
    ['api/a', 'docs/a', 'web/a', 'api2'].map((path) => isCovered('write_file', { path }, [], held)),
  ).toEqual([true, true, false, false]);
  expect(
    [undefined, 'web', 'api/x|web/**', 'api/v1'].map(
      (scope) => lacksToGrant(held, { operations: ['write_file'], scope }).length,
    ),
  ).toEqual([1, 1, 1, 0]);
});

test.each([
  ['npm ci && npm test', 'npm test', true],
  ['cd web && npm test', 'cd web && npm test 2>&1', true],
  ['cd tmp && git checkout .', 'git checkout .', false],
  ['test -d tmp/x && rm -rf tmp', 'rm -rf tmp', false],
])("with the plan's check %j, an agent runs %j unasked: %p", (check, command, expected) => {
  const standing = { authority: authority(), allowedCommands: [check], grants: [] };
  expect(cover({ operation: 'run_command', parameters: { command } }, standing) !== undefined).toBe(expected);
});

test('whatever a grant covers, the agent that could give it may do itself', () => {
  const flags = fc.record({
    canRunCommands: fc.boolean(),
    canDeleteFiles: fc.boolean(),
    canOverwriteFiles: fc.boolean(),
  });
  const subject = fc.constantFrom('api', 'api/a', 'web/a', 'git', 'git clean -f', 'rm', 'rm a', 'ls; rm a');
  const scope = fc.option(
    fc.oneof(subject, fc.constantFrom('**', 'api/**', '{api,web}/*', 'api/{a,../web/a}')),
    { nil: undefined },
  );
  const operations = fc.subarray([...AGENT_OPERATIONS], { minLength: 1 });
  const nothing = authority(
    { canOverwriteFiles: false, canMessageAgents: false },
    { reportsTo: 'boss', homeFolder: 'none' },
  );
  fc.assert(
    fc.property(
      flags,
      fc.option(fc.constant('api')),
      operations,
      scope,
      subject,
      (permissions, homeFolder, operations, scope, subject) => {
        const boss = authority(permissions, { homeFolder });
        fc.pre(lacksToGrant(boss, { operations, scope }).length === 0);
        const parameters = { command: subject, path: subject, overwrites: true };
        const given = [{ operations, scope: scope ?? null, permanent: true, exact: false }];
        return operations.every(
          (name) => !isCovered(name, parameters, given, nothing) || isCovered(name, parameters, [], boss),
        );
      },
    ),
    { seed: 7, numRuns: 500 },
  );
});

describe('approvers', () => {
  const chain = ['lead', 'manager', 'chief'];

  test.each([
    ['normal', [], 'lead'],
    ['urgent', ['lead', 'manager'], 'lead'],
    ['urgent', ['manager'], 'manager'],
    ['urgent', ['chief'], 'lead'],
    ['critical', [], 'chief'],
  ])('a %s request, with %j available, starts with %s', (urgency, available, expected) =>
    expect(firstApprover(chain, urgency, (id) => available.includes(id))).toBe(expected),
  );

  test('every request reaches a person, and never the agent that asks or acts', () => {
    const team = fc.array(fc.nat(), { minLength: 1, maxLength: 8 });
    fc.assert(
      fc.property(
        team,
        fc.nat(),
        fc.nat(),
        fc.constantFrom('normal', 'urgent', 'critical'),
        (picks, target, asker, urgency) => {
          const bosses = new Map(
            picks.map((pick, index) => [`a${index}`, index > 0 ? `a${pick % index}` : null]),
          );
          const parties = {
            targetAgentId: `a${target % picks.length}`,
            requestingAgentId: `a${asker % picks.length}`,
          };
          const approvers = approversOf(parties, bosses);
          const asked = [firstApprover(approvers, urgency, () => true)];
          while (asked.at(-1) !== 'human' && asked.length <= picks.length)
            asked.push(nextApprover(approvers, asked.at(-1)));
          return asked.at(-1) === 'human' && !Object.values(parties).some((id) => asked.includes(id));
        },
      ),
      { seed: 11 },
    );
  });
});

import { installationFor } from './installation';

const all = { missing: ['postgres', 'nats', 'redis'] };
const apt = '/usr/bin/apt-get';
const brew = '/opt/homebrew/bin/brew';
const APT = 'apt-get install --no-install-recommends';

test.each([
  [all, { isRoot: true, apt }, '/bin/sh', `${APT} postgresql nats-server redis-server`],
  [{ missing: ['nats'] }, { apt, sudo: '/usr/bin/sudo' }, '/usr/bin/sudo', `sudo ${APT} nats-server`],
  [{ missing: ['postgres'], postgresVersion: 15 }, { isRoot: true, apt }, '/bin/sh', `${APT} postgresql-15`],
  [all, { brew, sudo: '/usr/bin/sudo' }, brew, 'brew install postgresql@17 nats-server redis'],
  [{ missing: ['postgres'], postgresVersion: 15 }, { apt, brew }, brew, 'brew install postgresql@15'],
])('%j on %j', (needs, system, program, shown) => {
  expect(installationFor(needs, system)).toMatchObject({ program, shown });
});

test('with no way to install, it says what is missing and what to do', () => {
  expect(() => installationFor(all, { apt })).toThrow(`as root, or: ${APT} postgresql`);
  expect(() => installationFor(all, {})).toThrow('needs PostgreSQL, NATS and Redis, and finds neither');
});

import { Sandbox } from '@muster/testing';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ServiceManager } from './service-manager';

const odd = '/a b/$HOME 5% "q" <&>\\';
const service = {
  name: 'muster',
  command: ['/bin/node', odd],
  directory: odd,
  env: { PATH: odd },
  logFile: '/log',
};

test.each([
  [
    'linux',
    '.config/systemd/user/muster.service',
    'boot',
    [
      String.raw`ExecStart="/bin/node" "/a b/$$HOME 5%% \"q\" <&>\\"`,
      String.raw`Environment="PATH=/a b/$HOME 5%% \"q\" <&>\\"`,
      'WorkingDirectory=/a b/$HOME 5%% "q" <&>\\/\n',
    ],
    /^systemctl --user daemon-reload\nsystemctl --user enable muster.service\nloginctl .*enable-linger\n.*disable/,
  ],
  [
    'darwin',
    'Library/LaunchAgents/muster.plist',
    'login',
    ['<array><string>/bin/node</string><string>/a b/$HOME 5% "q" &lt;&amp;&gt;\\</string></array>'],
    /^launchctl enable gui\/\d+\/muster\nlaunchctl bootout gui\/\d+\/muster\n$/,
  ],
] as const)(
  'on %s, a service is installed with its paths as text, and removed',
  async (platform, path, startsAt, lines, calls) => {
    const sandbox = new Sandbox();
    try {
      for (const name of ['systemctl', 'loginctl', 'launchctl'])
        sandbox.write(join(sandbox.bin, name), `#!/bin/sh\necho ${name} "$*" >> "$HOME/calls"\n`, 0o755);
      const manager = new ServiceManager('muster', platform, sandbox.env);
      const file = join(sandbox.env.HOME!, path);
      expect(await manager.install(service)).toEqual({ startsAt });
      for (const line of lines) expect(readFileSync(file, 'utf8')).toContain(line);
      expect([await manager.remove(), await manager.remove(), existsSync(file)]).toEqual([
        true,
        false,
        false,
      ]);
      expect(readFileSync(join(sandbox.env.HOME!, 'calls'), 'utf8')).toMatch(calls);
    } finally {
      sandbox.remove();
    }
  },
);

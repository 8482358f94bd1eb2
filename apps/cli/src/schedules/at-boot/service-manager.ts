import { execa } from 'execa';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { CliError } from '../../support/exit';
import { oneLine } from '../../support/output';
import { type BootService, launchdPlist, systemdUnit } from './service-files';

const PATIENCE_MS = 30_000;

type Call = [program: string, ...args: string[]];

interface Manager {
  file: string;
  render(service: BootService): string;
  enable: Call[];
  /** Before the file goes. */
  disable: Call[];
}

/** The service manager of the user's own session: launchd on macOS, and systemd elsewhere. */
export class ServiceManager {
  private readonly manager: Manager;

  constructor(
    name: string,
    private readonly platform: NodeJS.Platform = process.platform,
    private readonly env: NodeJS.ProcessEnv = process.env,
  ) {
    const home = env.HOME || homedir();
    const unit = `${name}.service`;
    this.manager =
      platform === 'darwin'
        ? {
            file: join(home, 'Library', 'LaunchAgents', `${name}.plist`),
            render: launchdPlist,
            enable: [['launchctl', 'enable', `gui/${process.getuid?.()}/${name}`]],
            disable: [['launchctl', 'bootout', `gui/${process.getuid?.()}/${name}`]],
          }
        : {
            file: join(env.XDG_CONFIG_HOME || join(home, '.config'), 'systemd', 'user', unit),
            render: systemdUnit,
            enable: [
              ['systemctl', '--user', 'daemon-reload'],
              ['systemctl', '--user', 'enable', unit],
            ],
            disable: [['systemctl', '--user', 'disable', '--now', unit]],
          };
  }

  get file(): string {
    return this.manager.file;
  }

  /** If the manager refuses, the file is put back as it was. */
  async install(service: BootService): Promise<{ startsAt: 'boot' | 'login' }> {
    const { file, render, enable } = this.manager;
    const earlier = existsSync(file) ? readFileSync(file) : undefined;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, render(service), { mode: 0o644 });
    for (const call of enable) {
      const failure = await this.failureOf(call);
      if (!failure) continue;
      if (earlier) writeFileSync(file, earlier);
      else rmSync(file);
      throw new CliError(
        `Nothing was installed, as "${call.join(' ')}" failed: ${failure} --at-boot needs systemd's user session, or launchd. Without either, have your init system run "muster up".`,
      );
    }
    // Unless the user lingers, systemd runs their services only while they are logged in.
    const lingers =
      this.platform !== 'darwin' &&
      !(await this.failureOf(['loginctl', '--no-ask-password', 'enable-linger']));
    return { startsAt: lingers ? 'boot' : 'login' };
  }

  /** False if there was none. Without its file nothing starts, so a manager that refuses is no obstacle. */
  async remove(): Promise<boolean> {
    if (!existsSync(this.file)) return false;
    for (const call of this.manager.disable) await this.failureOf(call);
    rmSync(this.file);
    return true;
  }

  private async failureOf([program, ...args]: Call): Promise<string | undefined> {
    const options = {
      env: this.env,
      extendEnv: false,
      stdin: 'ignore',
      timeout: PATIENCE_MS,
      reject: false,
    } as const;
    const { failed, code, stderr, shortMessage = '' } = await execa(program, args, options);
    if (!failed) return undefined;
    return code === 'ENOENT'
      ? `there is no ${program}.`
      : oneLine(stderr || shortMessage).replace(/\.?$/, '.');
  }
}

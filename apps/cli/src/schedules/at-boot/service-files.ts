/** The command that a service manager keeps running. No text in it holds a control character. */
export interface BootService {
  name: string;
  command: string[];
  directory: string;
  env: Record<string, string>;
  logFile: string;
}

const RESTART_SECONDS = 10;
const STOP_SECONDS = 90;

const withoutSpecifiers = (text: string): string => text.replaceAll('%', '%%');
const quoted = (text: string): string => `"${withoutSpecifiers(text).replace(/["\\]/g, '\\$&')}"`;

export function systemdUnit({ command, directory, env }: BootService): string {
  return [
    '# Written by "muster up --at-boot". "muster down --at-boot" removes it.',
    '[Unit]',
    'Description=Muster',
    '',
    '[Service]',
    `ExecStart=${command.map((word) => quoted(word).replaceAll('$', () => '$$')).join(' ')}`,
    // This setting takes no quotes. The slash keeps a last space or backslash from being read as syntax.
    `WorkingDirectory=${withoutSpecifiers(directory)}/`,
    ...Object.entries(env).map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`),
    // "muster down" ends it with 0, and is not to be undone.
    'Restart=on-failure',
    `RestartSec=${RESTART_SECONDS}`,
    // Only the first process is asked to stop, so that it can stop the others in their order.
    'KillMode=mixed',
    `TimeoutStopSec=${STOP_SECONDS}`,
    '',
    '[Install]',
    'WantedBy=default.target',
    '',
  ].join('\n');
}

const string = (text: string): string =>
  `<string>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')}</string>`;

export function launchdPlist({ name, command, directory, env, logFile }: BootService): string {
  const variables = Object.entries(env).map(([variable, value]) => `<key>${variable}</key>${string(value)}`);
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(name)}
  <key>ProgramArguments</key><array>${command.map(string).join('')}</array>
  <key>WorkingDirectory</key>${string(directory)}
  <key>EnvironmentVariables</key><dict>${variables.join('')}</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ThrottleInterval</key><integer>${RESTART_SECONDS}</integer>
  <key>ExitTimeOut</key><integer>${STOP_SECONDS}</integer>
  <key>StandardOutPath</key>${string(logFile)}
  <key>StandardErrorPath</key>${string(logFile)}
</dict>
</plist>
`;
}

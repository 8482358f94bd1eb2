export {
  type Connection,
  forgetConnection,
  hasConnection,
  isSameStack,
  readConnection,
  saveConnection,
  savedConnection,
  trustAuthority,
} from './connection';
export { readTextFile, writePrivateFile } from './files';
export { credentialsKeyFile, logsFolder, musterHome } from './home';
export { PortPicker, tellsOfTakenPort, whyPortIsUnusable } from './ports';
export { KeptProcess } from './processes/kept-process';
export { newSecrets } from './secrets';
export { pickServerPorts, serverEnv, type ServerEnv, serverProcesses } from './servers';
export { natsConfiguration } from './servers/nats';
export { POSTGRES_USER } from './servers/postgres';
export {
  findPostgresTool,
  postgresVersionOf,
  requirePrograms,
  type ServerName,
  SERVERS,
} from './servers/programs';
export { redisConfiguration } from './servers/redis';
export { install } from './setup/install';
export { neededInstallation } from './setup/installation';
export { runningServers, withServersAlone } from './supervisor/borrow-servers';
export { type Launch, launchStack, type OwnSupervisor } from './supervisor/launch';
export { DEFAULT_PORT, type StackOptions } from './supervisor/options';
export { stackStatus, type StackStatus } from './supervisor/status';
export { cleanUp, stopLocalStack } from './supervisor/stop';
export { supervise } from './supervisor/supervise';

export { createProcessHost } from './local-process-host';
export type { Exit, ProcessHost, ShellResult, TaskProcess } from './process-host';
export { openGuardedProcesses } from './guarded-processes';
export { inheritedEnvironment } from './task-environment';

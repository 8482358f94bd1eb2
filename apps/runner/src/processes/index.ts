export { createProcessHost } from './local-process-host';
export type { Exit, ProcessHost, ShellResult, TaskProcess } from './process-host';

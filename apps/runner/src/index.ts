export { type Answer, type ExecutorProgram, type LocalRequest, type LocalServer, serveLocally } from './exec';
export { runRunner, type RunRunnerOptions } from './run-runner';

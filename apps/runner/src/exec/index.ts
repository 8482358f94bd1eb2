export { createExecExecutor, type ExecutorProgram } from './exec-executor';
export { fetchBlueprint } from './program-blueprint';
export { type Answer, type LocalRequest, type LocalServer, serveLocally } from './local-server';

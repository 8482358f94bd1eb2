export { runAgent } from './loop/run-agent';
export { openModel } from './model/model';
export { createToolPool } from './tools';

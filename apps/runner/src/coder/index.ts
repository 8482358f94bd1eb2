export { createCoderExecutor } from './coder-executor';
export { takeCoder } from './settings';

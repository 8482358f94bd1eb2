export { type LlmExecutor, openLlmExecutor } from './llm-executor';

export { createAcpExecutor } from './acp-executor';
export { acpCapabilities } from './select-agent';

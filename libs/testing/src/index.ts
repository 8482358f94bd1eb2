export * from './coder';
export * from './eventually';
export * from './git-host';
export * from './mcp-servers';
export * from './model-server';
export * from './sandbox';
export * from './servers';
export * from './browser';

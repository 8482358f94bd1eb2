export * from './test-servers';
export * from './test-stack';

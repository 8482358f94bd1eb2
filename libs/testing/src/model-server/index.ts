export * from './agents';
export * from './model-server';
export * from './script';

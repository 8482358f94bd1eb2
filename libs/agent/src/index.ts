export * from './tools/tool';

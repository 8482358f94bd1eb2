export * from './find-secret';
export * from './git-server';

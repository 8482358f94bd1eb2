export * from './cause';
export * from './chunks';
export * from './connection';
export * from './request';
export * from './through-gateway';

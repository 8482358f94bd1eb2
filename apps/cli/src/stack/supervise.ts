export { supervise } from '@muster/local-stack';

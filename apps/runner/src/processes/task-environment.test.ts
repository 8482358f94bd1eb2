import { inheritedEnvironment } from './task-environment';

it('passes on ordinary variables and those that are named, and nothing else', () => {
  const ordinary = { PATH: '/bin', LC_ALL: 'C', XDG_CACHE_HOME: '/cache', https_proxy: 'http://proxy' };
  const secret = { MUSTER_TOKEN: 'a', OPENAI_API_KEY: 'b', SSH_AUTH_SOCK: 'c', LC_SECRET_TOKEN: 'd' };
  const env = { ...ordinary, ...secret, NPM_TOKEN: 'given' };
  expect(inheritedEnvironment(env, ['NPM_TOKEN', 'UNSET'])).toStrictEqual({
    ...ordinary,
    NPM_TOKEN: 'given',
  });
});

import { directoryOf, offerOf } from './settings';

const connection = { url: 'http://127.0.0.1:1', token: 'unused' };

it('refuses a project directory that is missing, or is a file', () => {
  expect(() => offerOf({ connection, projectDir: '/no/such/folder' })).toThrow(
    '/no/such/folder does not exist',
  );
  expect(() => offerOf({ connection, projectDir: __filename })).toThrow('is not a folder');
});

it('names the setting that the coordinator would refuse', () => {
  expect(() => offerOf({ connection, slots: 0 })).toThrow(/^slots: /);
  expect(() => offerOf({ connection, tags: [' '] })).toThrow(/^tags\[0\]: /);
});

it.each([
  ['/named', true, 'here', '/named'],
  [undefined, true, 'here', '/origin'],
  [undefined, true, 'elsewhere', '/project'],
  [undefined, false, 'here', '/project'],
])(
  'with directory %s, local %s and an origin %s, a run works in %s',
  (directory, local, hostname, expected) => {
    const runner = { hostname: 'here', projectDir: '/project', local };
    expect(directoryOf({ directory, origin: { hostname, directory: '/origin' } }, runner)).toBe(expected);
  },
);

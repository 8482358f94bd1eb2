import { REPOSITORY_ROOT } from '@muster/testing';
import { readFileSync } from 'node:fs';
import { VERSION } from './version';

test('the version is the one in package.json', () => {
  expect(VERSION).toBe(JSON.parse(readFileSync(`${REPOSITORY_ROOT}/package.json`, 'utf8')).version);
});

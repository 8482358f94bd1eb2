import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { report } from './finding.mjs';

const files = globSync('{apps,libs,e2e}/**/*.ts');
const isTest = (file) => /\.test\.ts$|^e2e\/|\/testing\//.test(file);
const linesIn = (list) =>
  list.reduce(
    (sum, file) =>
      sum +
      readFileSync(file, 'utf8')
        .split('\n')
        .filter((line) => line.trim()).length,
    0,
  );

const source = linesIn(files.filter((file) => !isTest(file)));
report(`${source} lines of source and ${linesIn(files.filter(isTest))} of tests, in ${files.length} files.`);

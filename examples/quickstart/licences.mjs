import { readFileSync } from 'node:fs';
import { report } from './finding.mjs';

const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));
const shipped = Object.entries(packages).filter(([folder, { dev }]) => folder !== '' && !dev);
const counts = new Map();
for (const [, { license = 'not stated' }] of shipped) counts.set(license, (counts.get(license) ?? 0) + 1);

const byCount = [...counts].sort(([, a], [, b]) => b - a).map(([licence, count]) => `${count} ${licence}`);
report(`${shipped.length} run-time packages: ${byCount.join(', ')}.`);

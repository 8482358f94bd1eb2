import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { report } from './finding.mjs';

const pages = globSync(['*.md', 'docs/*.md']);
const links = pages.flatMap((page) =>
  [...readFileSync(page, 'utf8').matchAll(/\]\((?!\w+:)([^)#\s]+)/g)].map(([, target]) => ({ page, target })),
);
const broken = links.filter(({ page, target }) => !existsSync(join(dirname(page), target)));

for (const { page, target } of broken) console.error(`${page} links to ${target}, which does not exist.`);
report(`${links.length} links in ${pages.length} pages, ${broken.length} broken.`);
process.exitCode = broken.length > 0 ? 1 : 0;

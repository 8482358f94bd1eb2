import { SERVICES } from '@muster/contracts';
import { serverEnv } from '@muster/local-stack';
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Client } from 'pg';
import { glob } from 'tinyglobby';
import type { Sandbox } from '../sandbox';

/** As it is, in hex, hashed, and in base64 at each of the three offsets that it may have in a header. */
function formsOf(secret: string): string[] {
  const base64 = [0, 1, 2].map((skip) => Buffer.from(secret.slice(skip)).toString('base64').slice(0, -4));
  const hash = createHash('sha256').update(secret).digest('hex');
  return [secret, Buffer.from(secret).toString('hex'), hash, ...base64];
}

async function searchDatabase(url: string, name: string, forms: string[]): Promise<string[]> {
  const client = new Client(url.replace(/\/postgres$/, `/${name}`));
  await client.connect();
  try {
    const tables = await client.query<{ name: string }>(
      "SELECT format('%I', tablename) AS name FROM pg_tables WHERE schemaname = 'public'",
    );
    const found: string[] = [];
    for (const table of tables.rows) {
      const { rows } = await client.query<{ text: string }>(`SELECT t::text AS text FROM ${table.name} t`);
      if (rows.some(({ text }) => forms.some((form) => text.includes(form))))
        found.push(`${name}.${table.name}`);
    }
    return found;
  } finally {
    await client.end();
  }
}

/** The places that hold any of the secrets: tables of the sandbox's running stack, and files anywhere in the sandbox. */
export async function findSecret({ root, env }: Sandbox, ...secrets: string[]): Promise<string[]> {
  const forms = secrets.flatMap(formsOf);
  const read = async (name: string): Promise<never> =>
    JSON.parse(await readFile(join(env.MUSTER_HOME ?? '', name), 'utf8')) as never;
  const url = serverEnv(await read('ports.json'), await read('secrets.json')).MUSTER_POSTGRES_URL;
  const found = (
    await Promise.all(SERVICES.map((name) => searchDatabase(url, `muster_${name}`, forms)))
  ).flat();

  for (const file of await glob('**', { cwd: root, dot: true, followSymbolicLinks: false })) {
    // The servers remove files as they go.
    const content = await readFile(join(root, file)).catch(() => Buffer.alloc(0));
    if (forms.some((form) => content.includes(form))) found.push(file);
  }
  return found;
}

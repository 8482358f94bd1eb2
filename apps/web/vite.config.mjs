import tailwind from '@tailwindcss/vite';
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { brotliCompress, gzip } from 'node:zlib';
import { defineConfig } from 'vite';

async function compress(path) {
  const content = await readFile(path);
  await writeFile(`${path}.gzip`, await promisify(gzip)(content));
  await writeFile(`${path}.br`, await promisify(brotliCompress)(content));
}

const precompress = {
  name: 'precompress',
  async writeBundle({ dir }) {
    const names = (await readdir(join(dir, 'assets'))).filter((name) => !name.endsWith('.woff2'));
    await Promise.all(names.map((name) => compress(join(dir, 'assets', name))));
  },
};

export default defineConfig({
  root: import.meta.dirname,
  base: '/ui/',
  logLevel: 'error',
  plugins: [tailwind(), precompress],
  resolve: { tsconfigPaths: true },
  // The gateway puts a new nonce in its place for each page.
  html: { cspNonce: 'MUSTER_NONCE' },
  build: {
    outDir: '../../dist/web',
    emptyOutDir: true,
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
  },
});

// Bundles the `muster` command. Each lazy import becomes a chunk, so a command loads only what it uses.
import { transformFile } from '@swc/core';
import { build } from 'esbuild';
import { existsSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));

// esbuild drops the decorator metadata from which Nest resolves constructors.
const decoratorMetadata = {
  name: 'decorator-metadata',
  setup(bundler) {
    bundler.onLoad({ filter: /(apps|libs)[\\/].*\.ts$/ }, async ({ path }) => {
      const { code } = await transformFile(path, { cwd: root, sourceMaps: 'inline' });
      return { contents: code, loader: 'js' };
    });
  },
};

// Nest, TypeORM and pg try to load many optional packages that Muster neither uses nor installs.
const optionalPackages = {
  name: 'optional-packages',
  setup(bundler) {
    bundler.onResolve({ filter: /^[@a-z]/ }, async ({ path, importer, kind, resolveDir, pluginData }) => {
      if (pluginData === 'probe' || !/node_modules[\\/](@nestjs|typeorm|pg|bullmq)[\\/]/.test(importer))
        return;
      const found = await bundler.resolve(path, { kind, resolveDir, importer, pluginData: 'probe' });
      return found.errors.length > 0 ? { path, external: true } : found;
    });
  },
};

// The first `npx muster` of each user runs `prepare` again, which would pull dist/ from under a running stack.
if (process.env.npm_command === 'exec' && existsSync(new URL('../dist/muster.mjs', import.meta.url)))
  process.exit();

if (process.argv.includes('--clean'))
  rmSync(new URL('../dist', import.meta.url), { recursive: true, force: true });

await build({
  absWorkingDir: root,
  entryPoints: { muster: 'apps/cli/src/main.ts' },
  outdir: 'dist',
  outExtension: { '.js': '.mjs' },
  bundle: true,
  splitting: true,
  keepNames: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  sourcemap: 'linked',
  sourcesContent: false,
  logLevel: 'error',
  // jsonc-parser's default entry requires its parts in a way that no bundler can follow.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  external: ['bufferutil', 'utf-8-validate', 'msgpackr-extract'],
  banner: {
    js: [
      "import { createRequire as bannerCreateRequire } from 'node:module';",
      'const require = bannerCreateRequire(import.meta.url);',
      'const __filename = import.meta.filename, __dirname = import.meta.dirname;',
    ].join(' '),
  },
  plugins: [decoratorMetadata, optionalPackages],
}).catch(() => process.exit(1));

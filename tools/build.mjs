// Bundles the `command` and the `dashboard`, or the one that is named. Each lazy import becomes a chunk, so a command loads only what it uses.
import { transformFile } from '@swc/core';
import { build, transform } from 'esbuild';
import { existsSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { writeBundle } from './write-bundle.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');
const bundle = join(dist, 'muster.js');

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

/** esbuild splits only ES modules, and on Node 20 V8's code cache takes only scripts. */
async function toCommonJs({ path, text }) {
  const { code, map } = await transform(text, {
    format: 'cjs',
    target: 'node20',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'module.url' },
    sourcemap: true,
    sourcesContent: false,
    logLevel: 'error',
  });
  return { name: `./${basename(path)}`, code, map };
}

async function buildCommand() {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: ['apps/cli/src/main.ts'],
    outdir: dist,
    write: false,
    bundle: true,
    splitting: true,
    keepNames: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    sourcemap: 'inline',
    sourcesContent: false,
    logLevel: 'silent',
    // jsonc-parser's default entry requires its parts in a way that no bundler can follow.
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    external: ['bufferutil', 'utf-8-validate', 'msgpackr-extract'],
    plugins: [decoratorMetadata, optionalPackages],
  });
  writeBundle(bundle, await Promise.all(outputFiles.map(toCommonJs)));
}

async function buildDashboard() {
  const vite = await import('vite');
  await vite.build({ configFile: join(root, 'apps/web/vite.config.mjs') });
}

// The first `npx muster` of each user runs `prepare` again, and has nothing new to build.
if (process.env.npm_command === 'exec' && existsSync(bundle)) process.exit();

if (process.argv.includes('--clean')) rmSync(dist, { recursive: true, force: true });

const parts = { command: buildCommand, dashboard: buildDashboard };
const named = Object.keys(parts).filter((name) => process.argv.includes(name));
await Promise.all((named.length > 0 ? named : Object.keys(parts)).map((name) => parts[name]())).catch(
  (error) => {
    console.error(error.message);
    process.exit(1);
  },
);

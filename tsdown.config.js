import { readFileSync } from 'node:fs';
import { defineConfig } from 'tsdown';

/** Inlines shaders as text and the compiled kernels as base64, so users' bundlers need no loader. */
export const inlineAssets = {
  name: 'inline-assets',
  enforce: 'pre',
  load(id) {
    const encoding = id.endsWith('.wgsl') ? 'utf8' : id.endsWith('.wasm') ? 'base64' : null;
    return encoding && `export default ${JSON.stringify(readFileSync(id, encoding))}`;
  },
};

const library = {
  index: 'src/index.ts',
  io: 'src/io/index.ts',
  plots: 'src/plots/index.ts',
  reports: 'src/reports/index.ts',
  worker: 'src/worker.ts',
};
const shared = { plugins: [inlineAssets], fixedExtension: false, target: 'es2023' };

export default defineConfig([
  { ...shared, platform: 'node', outDir: 'dist/node', entry: { ...library, cli: 'src/cli/main.ts' }, dts: true },
  // Vite's development server loads the worker as it is, so it must import no CommonJS.
  {
    ...shared,
    platform: 'browser',
    outDir: 'dist/browser',
    entry: library,
    dts: false,
    deps: { alwaysBundle: [/^seedrandom/] },
  },
]);

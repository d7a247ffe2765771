import { writeFileSync } from 'node:fs';
import { defineConfig } from 'tsdown';
import { inlineAssets } from '../tsdown.config.js';

const NATIVE = ['webgpu', 'vite', 'playwright-core'];
const outDir = new URL('../build/bench/', import.meta.url);

// All that the library's rows need but `webgpu` is bundled, so build/bench can be copied to a machine that has a GPU and no network.
export default defineConfig({
  entry: {
    main: 'main.ts',
    child: 'child.ts',
    reproduce: 'reproduce.ts',
    selection: 'selection.ts',
    inference: 'inference.ts',
    zonal: 'zonal.ts',
    worker: '../src/worker.ts',
  },
  outDir: '../build/bench',
  platform: 'node',
  fixedExtension: false,
  dts: false,
  plugins: [inlineAssets],
  deps: { alwaysBundle: (id) => !NATIVE.includes(id), neverBundle: NATIVE, onlyBundle: false },
  copy: ['peer.R'],
  onSuccess() {
    writeFileSync(
      new URL('package.json', outDir),
      JSON.stringify({ type: 'module', imports: { '#worker': './worker.js' } }),
    );
  },
});

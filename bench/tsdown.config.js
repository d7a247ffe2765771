import { writeFileSync } from 'node:fs';
import { defineConfig } from 'tsdown';
import { inlineAssets } from '../tsdown.config.js';

const outDir = new URL('../build/bench/', import.meta.url);

// Everything but `webgpu` is bundled, so build/bench can be copied to a machine that has a GPU and no network.
export default defineConfig({
  entry: {
    main: 'main.ts',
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
  deps: { alwaysBundle: (id) => id !== 'webgpu', neverBundle: ['webgpu'], onlyBundle: false },
  copy: ['glmnet.R'],
  onSuccess() {
    writeFileSync(
      new URL('package.json', outDir),
      JSON.stringify({ type: 'module', imports: { '#worker': './worker.js' } }),
    );
  },
});

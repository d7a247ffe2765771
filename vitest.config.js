import { defineConfig } from 'vitest/config';
import { inlineAssets } from './tsdown.config.js';

export default defineConfig({
  plugins: [inlineAssets],
  test: { include: ['test/**/*.test.js'], testTimeout: 180_000, hookTimeout: 180_000 },
});

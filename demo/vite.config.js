import { defineConfig } from 'vite';

export default defineConfig({
  // Relative addresses let any host serve the build from any path.
  base: './',
  build: {
    outDir: '../build/demo',
    emptyOutDir: true,
    // The page draws from the start, so it gains nothing from the reports' late import of the plots.
    rolldownOptions: { checks: { ineffectiveDynamicImport: false } },
  },
  worker: { format: 'es' },
  // The worker's imports are found late, which would otherwise reload the page in the middle of a job.
  optimizeDeps: { entries: ['index.html', 'worker/main.ts'] },
});

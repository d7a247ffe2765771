// An app in an empty folder that depends on the package.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after } from 'node:test';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const folder = mkdtempSync(join(tmpdir(), 'lassoscreen-'));
after(() => rmSync(folder, { recursive: true }));

export const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, encoding: 'utf8', stdio: 'pipe' });
export const tables = join(root, 'test/fixtures/tables');
export const files = [
  gzipSync('y,a,b\n1,2,3\n2,1,5\n4,0,4\n3,3,3'),
  ...['book.xlsx', 'zstd.parquet', 'rows.npy'].map((name) => readFileSync(join(tables, name))),
].map((bytes) => [...bytes]);

export function install(app, ...args) {
  mkdirSync(app);
  writeFileSync(join(app, 'package.json'), '{ "type": "module" }');
  run(app, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', ...args);
  cpSync(join(root, 'test/package/app'), app, { recursive: true });
}

/** Compiles the app, checking the package's own declarations too, and runs it. */
export function analyseInNode(app) {
  const flags = ['--strict', '--module', 'nodenext', '--target', 'es2022', '--outDir', 'compiled'];
  run(app, join(root, 'node_modules/.bin/tsc'), ...flags, 'analyse.ts');
  const script = `import { analyse } from './compiled/analyse.js'; console.log(JSON.stringify(await analyse(${JSON.stringify(files)})))`;
  writeFileSync(join(app, 'main.js'), script);
  return JSON.parse(run(app, process.execPath, 'main.js'));
}

export function checkCommand(app) {
  const output = run(
    app,
    'node_modules/.bin/lassoscreen',
    'screen',
    join(tables, 'book.xlsx'),
    '--response',
    'y',
    '--family',
    'gaussian',
  );
  assert.match(output, /^6 samples, 4 variables, response y/);
}

import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll } from 'vitest';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const folder = mkdtempSync(join(tmpdir(), 'lassoscreen-'));
afterAll(() => rmSync(folder, { recursive: true }));

export const node = (...args) => spawnSync(process.execPath, args, { cwd: root, encoding: 'utf8', timeout: 120_000 });
export const run = (...args) => node('dist/node/cli.js', ...args);
export const read = (...path) => readFileSync(join(folder, ...path), 'utf8');
export function save(name, contents) {
  writeFileSync(join(folder, name), contents);
  return join(folder, name);
}

export const json = (...args) => JSON.parse(run(...args, '--json').stdout);

/** Runs a report's command as a user would: pasted into a shell, in the folder of the data. */
export function repeat(command) {
  const script = `lassoscreen() { "$NODE" "$CLI" "$@"; }; ${command} --json`;
  const env = { ...process.env, NODE: process.execPath, CLI: join(root, 'dist/node/cli.js') };
  return JSON.parse(spawnSync('sh', ['-c', script], { cwd: folder, env, encoding: 'utf8' }).stdout);
}

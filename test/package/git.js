import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { analyseInNode, checkCommand, folder, install, root, run } from './consumer.js';

test('installed from a git URL, it builds itself and runs', () => {
  const app = join(folder, 'cloned');
  // A repository of the files as they are now, whether or not they are committed.
  const repository = join(folder, 'repository');
  const left = ['.git', 'node_modules', 'dist', 'build'].map((name) => join(root, name));
  cpSync(root, repository, { recursive: true, filter: (path) => !left.includes(path) });
  run(repository, 'git', 'init');
  run(repository, 'git', 'add', '.');
  run(repository, 'git', '-c', 'user.name=test', '-c', 'user.email=test@localhost', 'commit', '-m', 'Test');
  install(app, `git+${pathToFileURL(repository)}`);
  checkCommand(app);
  assert.ok(analyseInNode(app).performance > 50);
});

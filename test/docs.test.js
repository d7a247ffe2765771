import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, test } from 'vitest';
import { simulateExpression } from '../src/index.ts';

const root = fileURLToPath(new URL('..', import.meta.url));
// Inside the package, so that the examples can import it by name.
const folder = join(root, 'build/examples');
const pages = [
  'README.md',
  ...readdirSync(join(root, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];
const read = (page) => readFileSync(join(root, page), 'utf8');
const blocks = (page, language) =>
  [...read(page).matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'))].map(([, code]) => code);
const run = (command, args) => promisify(execFile)(command, args, { cwd: folder, maxBuffer: 2 ** 26 });

beforeAll(() => {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const { x, y, names } = simulateExpression({ n: 60, p: 200, actives: 2 });
  const clinic = [
    ['sample', 'y', 'status', 'age', 'batch'],
    ...y.map((value, i) => [`s${i}`, value, value > 0 ? 'tumour' : 'normal', 30 + ((7 * i) % 41), 'ABC'[i % 3]]),
  ];
  writeFileSync(join(folder, 'genes.csv'), clinic.map((row, i) => [...row, ...(i ? x[i - 1] : names)]).join('\n'));
});

describe.each(pages)('%s', (page) => {
  const commands = blocks(page, 'sh').flatMap((block) => block.match(/^(npx )?lassoscreen .*/gm) ?? []);
  for (const command of commands) {
    test(command, async () => {
      const line = command.replace(/^(npx )?lassoscreen/, () => '"$0" "$1"');
      expect((await run('bash', ['-c', line, process.execPath, join(root, 'dist/node/cli.js')])).stdout).not.toBe('');
    });
  }

  for (const [k, code] of blocks(page, 'js').entries()) {
    test(`program ${k + 1}`, async () => {
      expect((await run(process.execPath, ['--input-type=module', '-e', code])).stderr).toBe('');
    });
  }

  test('its links lead somewhere', () => {
    const anchorsOf = (target) =>
      (read(target).match(/^#+ .*/gm) ?? []).map((line) =>
        line
          .replace(/^#+ /, '')
          .toLowerCase()
          .replaceAll(/[^\p{L}\d -]/gu, '')
          .replaceAll(' ', '-'),
      );
    const broken = [...read(page).matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)].filter(([, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(join(root, target)) || (anchor && !anchorsOf(target).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });
});

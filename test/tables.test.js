import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { columnsOf } from '../src/data/design.ts';
import { InputError } from '../src/index.ts';
import { codingOf, formatCsv, parseGroups, previewTable, readTable, toDataset, toPredictors } from '../src/io/index.ts';

const table = (contents, options, name = 'file') => readTable(new Blob([contents]), name, options);
const fixture = (name) => readFileSync(new URL(`fixtures/tables/${name}`, import.meta.url));
const write = (rows, delimiter = ',') => rows.map((row) => row.join(delimiter)).join('\n');
const turn = (rows) => rows[0].map((_, j) => rows.map((row) => row[j]));

/** A data set, with `x` as columns by name. Rounding undoes that of standardising. */
async function load(contents, { sheet, decimal, samples, ...options } = {}) {
  const data = await toDataset(await table(contents, { sheet, decimal }), {
    response: 'y',
    samples: samples && (await table(samples, {}, 'other')),
    ...options,
  });
  const { n, read } = columnsOf(data.x);
  const columns = data.x.names.map((name, j) => {
    const values = new Float64Array(n);
    read(j, 1, values, n);
    return [name, Array.from(values, (value) => Number(value.toFixed(9)) + 0)];
  });
  return { ...data, x: Object.fromEntries(columns) };
}

// The numbers that fixtures/tables/make.py writes.
const values = Array.from({ length: 6 }, (_, i) =>
  [0, 1, 2, 3].map((j) => ((7 * i * i + 3 * j * i + j) % 11) - 2 + j / 4),
);
const [y, a, b, c] = turn(values);
const x = { a, b, c };
const ids = y.map((_, i) => `s${i}`);
const plain = [['y', 'a', 'b', 'c'], ...values];
const withColumn = (rows, ...cells) => rows.map((row, i) => [...row, cells[i]]);
const withFirst = (header, cells, rows = plain) => rows.map((row, i) => [i ? cells[i - 1] : header, ...row]);
const named = withFirst('sample', ids);
const withCell = (i, j, cell, rows = named) => write(rows.with(i, rows[i].with(j, cell)));
const genes = turn(
  withFirst(
    'gene',
    ids,
    plain.map((row) => row.slice(1)),
  ),
);
const responses = [['sample', 'y'], ...ids.map((id, i) => [id, y[i]]).toReversed()];
const quoted = (rows) => rows.map((row) => row.map((cell) => (typeof cell === 'string' ? `"${cell}"` : cell)));
const fromR = quoted(withFirst('', ids)).with(0, quoted(plain)[0]);
const commas = (text) => text.replaceAll('.', ',');

describe('a table gives the same numbers', () => {
  test.each(
    Object.entries({
      gzipped: gzipSync(write(named)),
      'with a byte-order mark and CRLF': `\ufeff${write(plain).replaceAll('\n', '\r\n')}\r\n`,
      'with CR': write(plain).replaceAll('\n', '\r'),
      'from write.csv': write(quoted(withFirst('', ids))),
      'from write.csv2': commas(write(quoted(withFirst('', ids)), ';')),
      'from write.table': write(fromR, ' '),
      'from write.table, with tabs and a comment': `# made today\n${write(fromR, '\t')}`,
      'from pandas, twice': write(withFirst('', [0, 1, 2, 3, 4, 5], withFirst('Unnamed: 0', [0, 1, 2, 3, 4, 5]))),
      'from savetxt': `# ${write(plain.map((row, i) => (i ? row.map((value) => value.toExponential(18)) : row)))}`,
      'with a numeric ID': write(withFirst('PatientID', [507, 12, 88, 3, 41, 9])),
      'with a numeric ID last': write(withColumn(plain, 'subject_id', 507, 12, 88, 3, 41, 9)),
      'with an unnamed count': write(withFirst('X', [1, 2, 3, 4, 5, 6])),
      'with quoted decimal commas': write(plain.map((row) => row.map((cell) => `"${commas(String(cell))}"`))),
      'with tabs and decimal commas': commas(write(named, '\t')),
      'with a hint from Excel': `sep=;\n${write(named, ';')}`,
      'with titles': `Study 7, final\nExported,today\n\n${write(named)}`,
      'with padded titles and blank rows': `Study 7,,,,\n,,,,\n${write(named).replaceAll('\n', '\n\n,,,,\n')}`,
      'with comments and a total': `# "raw, as is\n${write(named).replace('\ns3', '\n# day 2\ns3')}\nTotal,1,2,3,4`,
      'with empty columns': write(named.map((row) => ['', ...row.slice(0, 3), '', ...row.slice(3), ''])),
      'with padding and a typeset minus': write(named, ' , ').replaceAll('-', '−'),
      'with a line break in a cell': withCell(2, 0, '"s,\n""1"""'),
    }),
  )('%s', async (_, contents) => {
    const data = await load(contents);
    expect([data.x, data.y, data.warnings]).toEqual([x, y, []]);
  });

  test.each([
    ['snappy.parquet', {}],
    ['zstd.parquet', {}],
    ['book.xlsx', {}],
    ['book.xlsx', { sheet: 'turned', transpose: true }],
  ])('from %s %j', async (name, options) => {
    const data = await load(fixture(name), options);
    expect([data.x, data.y, data.sampleNames]).toEqual([{ ...x, 'sex=m': [0, 1, 1, 0, 1, 0] }, y, ids]);
  });

  test.each([
    ['rows.npy', 1],
    ['columns.npy', 1],
    ['half.npy', 1],
    ['whole.npy', 4],
  ])('from %s', async (name, scale) => {
    const data = await load(fixture(name), { response: '0' });
    const scaled = (column) => column.map((value) => scale * value);
    expect([data.x, data.y]).toEqual([{ 1: scaled(a), 2: scaled(b), 3: scaled(c) }, scaled(y)]);
    expect((await load(fixture(name), { response: '1', transpose: true })).y).toEqual(scaled(values[1]));
  });

  test('however long it is, and wherever its chunks end', async () => {
    const long = Array.from({ length: 30_000 }, (_, i) => [`é${i}`, i / 8, (i * i) % 97, i % 3]);
    const text = write([['id', 'y', 'a', 'b'], ...long]).replaceAll('\n', '\r\n');
    const bytes = Buffer.from(`${text}\r\nlast,1,2,`);
    const pieces = Array.from({ length: Math.ceil(bytes.length / 1001) }, (_, k) =>
      bytes.subarray(1001 * k, 1001 * (k + 1)),
    );
    const read = await readTable(new Blob(pieces), 'file');
    await expect(toDataset(read)).rejects.toThrow(/line 30002: column "b" has a missing value/);
    const data = await toDataset(read, { response: 'y', missing: 'drop-samples' });
    expect([data.sampleNames, data.y]).toEqual(turn(long).slice(0, 2));
  });

  test('as Number does, to the last bit', async () => {
    const spelled = fc.tuple(
      fc.double({ noNaN: true, min: -1e300, max: 1e300 }),
      fc.integer({ min: 1, max: 21 }),
      fc.integer({ min: -25, max: 25 }),
    );
    const cells = fc.sample(spelled, { seed: 1, numRuns: 20_000 }).flatMap(([value, digits, power], k) => {
      const ordinary = Math.sin(k) * 10 ** power;
      return [
        String(value),
        value.toPrecision(digits),
        String(ordinary),
        ordinary.toPrecision(digits),
        ordinary.toExponential(digits - 1),
      ];
    });
    const { bands } = await table(`a,b\n${cells.map((cell) => `${cell},${cell}`).join('\n')}`);
    const read = bands().flatMap(({ values, count }) => Array.from(values.subarray(0, 2 * count)));
    expect(cells.filter((cell, k) => read[2 * k] !== Number(cell) || read[2 * k + 1] !== Number(cell))).toEqual([]);
  });
});

describe('genes in rows', () => {
  const transposed = { transpose: true, samples: write(responses) };

  test('are joined to the response by ID', async () => {
    const described = withColumn(genes, 'symbol', 'A1', 'B2', 'C3');
    const data = await load(write(described), transposed);
    expect([data.x, data.y, data.sampleNames]).toEqual([x, y, ids]);
    expect(data.notes).toEqual([expect.stringMatching(/descriptions, not samples: column "symbol"/)]);
  });

  test('take only the named columns of the other file, and not its row numbers', async () => {
    const samples = write(
      withFirst(
        '',
        [0, 1, 2, 3, 4, 5],
        withColumn(withColumn(responses, 'sex', ...'ffmmmm'), 'leak', 1, 2, 1, 2, 4, 4),
      ),
    );
    const data = await load(write(genes), { transpose: true, samples, covariates: ['sex'] });
    expect([data.x, data.y, data.covariates]).toEqual([{ ...x, 'sex=m': [1, 1, 1, 1, 0, 0] }, y, [3]]);
  });

  test('list the IDs that do not match', async () => {
    const samples = withCell(1, 0, 'S5', responses);
    await expect(load(write(genes), { transpose: true, samples })).rejects.toThrow(
      /other lacks 1 .*: "s5"\. file lacks 1 .*: "S5"/,
    );
    const data = await load(write(genes), { transpose: true, samples, missing: 'drop-samples' });
    expect([data.y, data.x.a, data.warnings.length]).toEqual([y.slice(0, 5), a.slice(0, 5), 2]);
  });

  test('keep the zeros of an ID', async () => {
    const padded = ['007', '07', '7', '010', '10', '1'];
    const samples = write([['y', 'mouse'], ...padded.map((id, i) => [y[i], id]).toReversed()]);
    expect(
      (await load(write(genes.with(0, ['gene', ...padded])), { transpose: true, samples, id: 'mouse' })).y,
    ).toEqual(y);
  });

  test('come from a GEO series matrix, with its characteristics', async () => {
    const facts = ids.map((_, i) => [`dose: ${y[i]}`, `state: ${i % 2 ? 'ill' : 'well'}`]);
    const shuffled = turn(facts.map((pair, i) => (i === 2 ? pair.toReversed() : pair)));
    const text = [
      '!Series_title\t"A study, of 5" fish"\n',
      write(
        shuffled.map((row) => ['!Sample_characteristics_ch1', ...quoted([row])[0]]),
        '\t',
      ),
      '!series_matrix_table_begin',
      write(quoted(genes), '\t'),
      '!series_matrix_table_end\n',
    ].join('\n');
    const data = await load(gzipSync(text), { response: 'dose', covariates: ['state'] });
    expect([data.x, data.y]).toEqual([{ ...x, 'state=well': [1, 0, 1, 0, 1, 0] }, y]);
    await expect(load(text.slice(0, text.indexOf('"c"')))).rejects.toThrow(/cut short/);
  });

  test('come from GCT files', async () => {
    const rows = genes.map(([name, ...cells], i) => [name, i ? 100 + i : 'Description', ...cells]);
    const old = await load(`#1.2\n3\t6\n${write(rows, '\t')}`, { samples: write(responses) });
    const recent = await load(`#1.3\n3\t6\t1\t1\n${write(rows.toSpliced(1, 0, ['y', 'na', ...y]), '\t')}`);
    for (const data of [old, recent]) expect([data.x, data.y]).toEqual([x, y]);
    await expect(load(`#1.2\n4\t6\n${write(rows, '\t')}`)).rejects.toThrow(/declares 4 × 6 values, but has 3 × 6/);
  });
});

test("an array's samples are known by their row numbers", async () => {
  const numbered = (first) => write([['', 'y'], ...y.map((value, i) => [first + i, value]).toReversed()]);
  for (const samples of [fixture('y.npy'), numbered(0)])
    expect((await load(fixture('rows.npy'), { samples })).y).toEqual(y);
  await expect(load(fixture('rows.npy'), { samples: numbered(1), missing: 'drop-samples' })).rejects.toThrow(
    /must all match/,
  );
});

describe('text', () => {
  const sites = withColumn(named, 'site', 'north', 'east', 'west', 'east', 'west', 'north');

  test('becomes a group of indicators, which goes by the name of its column', async () => {
    const data = await load(write(sites), { covariates: ['site'] });
    expect(data.x).toEqual({ ...x, 'site=north': [1, 0, 0, 0, 0, 1], 'site=west': [0, 0, 1, 0, 1, 0] });
    expect(data).toMatchObject({ covariates: [3, 4], factors: [{ name: 'site', columns: [3, 4] }] });
    expect((await load(write(sites), { ignore: ['site'] })).x).toEqual(x);
    const free = await toDataset(await table(write(sites)), { response: 'y', covariates: ['b'] });
    expect(parseGroups('variable,group\na,g\nsite,g', free)).toEqual(['g', null, 'c', 'g', 'g']);
  });

  test('is coded alike in new samples', async () => {
    const data = await toDataset(await table(write(sites)), { response: 'y' });
    const predictors = async (text, missing) =>
      toPredictors(await table(text), ['site=west', 'site=north', 'a'], { coding: codingOf(data, [0, 3, 4]), missing });
    expect([...(await predictors('a,site\n1,west\n2,west')).x.data]).toEqual([1, 1, 0, 0, 1, 2]);
    await expect(predictors('a,site\n1,west\n2,south')).rejects.toThrow(
      /line 3: column "site" has "south", but the model knows/,
    );
    const means = [1 / 3, 1 / 3, a.reduce((sum, value) => sum + value) / 6];
    expect([...(await predictors('id,a,site\nnew,NA,', 'impute')).x.data]).toEqual(
      means.map((mean) => expect.closeTo(mean, 12)),
    );
  });

  test.each([
    ['ababba', undefined, [0, 1, 0, 1, 1, 0], ['a', 'b'], 'y=b'],
    ['ababba', 'a', [1, 0, 1, 0, 0, 1], ['b', 'a'], 'y=a'],
    ['abcabc', 'b', [0, 1, 0, 0, 1, 0], ['not b', 'b'], 'y=b'],
    ['012012', '2.0', [0, 0, 1, 0, 0, 1], ['not 2', '2'], 'y=2'],
    ['212211', undefined, [2, 1, 2, 2, 1, 1], ['1', '2'], 'y'],
  ])('as a response: %s, with the case %s', async (labels, chosen, coded, classes, response) => {
    const rows = withFirst(
      'y',
      labels,
      plain.map((row) => row.slice(1)),
    );
    expect(await load(write(rows), { case: chosen })).toMatchObject({ x, y: coded, classes, response });
  });

  test('may be asked for where there are numbers', async () => {
    const data = await load(write(withColumn(named, 'batch', 1, 2, 10, 2, 'X', 1)), { categorical: ['batch'] });
    expect(data.factors).toEqual([{ name: 'batch', levels: ['1', '2', '10', 'X'], columns: [3, 4, 5] }]);
  });
});

test.each(['NA', '', 'NaN', '#N/A'])('%j is dropped or imputed only on request', async (cell) => {
  const text = withCell(3, 2, cell);
  await expect(load(text)).rejects.toThrow(/file, line 4: column "a" has a missing value/);
  const rest = (column) => column.toSpliced(2, 1);
  expect(await load(text, { missing: 'drop-samples' })).toMatchObject({
    x: { a: rest(a), b: rest(b) },
    y: rest(y),
    warnings: [expect.stringMatching(/1 of 6 samples .*: s2$/)],
  });
  expect((await load(text, { missing: 'drop-variables' })).x).toEqual({ b, c });
  const mean = rest(a).reduce((sum, value) => sum + value) / 5;
  expect((await load(text, { missing: 'impute' })).x.a).toEqual(a.with(2, expect.closeTo(mean, 8)));
  expect((await load(withCell(3, 1, cell), { missing: 'impute' })).y).toEqual(rest(y));
});

test('IDs are never variables in silence', async () => {
  const text = write(withFirst('mouse', [507, 12, 88, 3, 41, 9]));
  expect((await load(text)).warnings).toEqual([expect.stringMatching(/like sample IDs: mouse/)]);
  expect(await load(text, { id: 'mouse' })).toMatchObject({
    warnings: [],
    notes: [expect.stringMatching(/IDs.*"mouse"/)],
  });
  expect((await load(write(withFirst('day', [1, 2, 3, 4, 5, 6])), { id: false })).x.day).toEqual([1, 2, 3, 4, 5, 6]);
});

test('a header is told from the lines around it', async () => {
  const namesIn = async (text) => (await table(text)).columnNames;
  expect(await namesIn('"state"\n"s1" "ill"\n"s2" "well"\n"s3" "ill"')).toEqual(['', 'state']);
  expect(await namesIn('# kinds: a,b,c\nid,y,1001\ns1,1,2\ns2,3,4')).toEqual(['id', 'y', '1001']);
  expect(await namesIn('Study 7\nid,state\ns1,ill\ns2,well')).toEqual(['id', 'state']);
});

test('repeated names stay distinct', async () => {
  expect((await load(write(plain.with(0, ['y', 'a', 'a', 'a.1'])))).x).toEqual({ a, 'a.2': b, 'a.1': c });
});

test('a preview shows the first cells', async () => {
  const size = { rows: 2, columns: 2 };
  expect(write(await previewTable(await table(fixture('book.xlsx')), size))).toBe(',y\ns0,-2\ns1,5');
  expect(write(await previewTable(await table(fixture('columns.npy')), size))).toBe('0,1\n-2,-0.75\n5,-1.75');
});

test('a formula in a name stays text', () => {
  expect(formatCsv([['=a\nb', '+a', '-a', '@a', -1]])).toBe(`"'=a\nb","'+a","'-a","'@a",-1\n`);
});

test('a mark that may separate thousands is read only as told', async () => {
  const text = 'y\ta\n1,250\t3\n2,500\t4';
  await expect(load(text)).rejects.toThrow(/line 2 has "1,250", which may be decimals or thousands/);
  expect((await load(text, { decimal: 'comma' })).y).toEqual([1.25, 2.5]);
});

const withShape = (shape) =>
  Buffer.from(
    fixture('rows.npy')
      .toString('latin1')
      .replace(`(6, 4), }${' '.repeat(14)}`, `${shape}, }`.padEnd(23)),
    'latin1',
  );
function swollenWorkbook() {
  const bytes = Buffer.from(zipSync({ 'xl/workbook.xml': new Uint8Array(1e6).map((_, k) => 255 * Math.sin(k * k)) }));
  // The unpacked size, in the archive's list of contents.
  bytes.writeUInt32LE(6e8, bytes.lastIndexOf('PK\x01\x02') + 24);
  return bytes;
}

test.each([
  [withCell(3, 2, 'high'), {}, /line 4: column "a" is not a finite number \("high"\)/],
  [withCell(3, 0, 'high', plain), { response: 'a' }, /line 4: column "y" is not a finite number/],
  [withCell(3, 2, '1e999'), {}, /line 4: column "a" is infinite/],
  [withCell(2, 3, 'low', genes), { transpose: true, response: 'a' }, /line 3, column "s2": "b" is not a finite/],
  [
    write(withColumn(named, 'share', '1%', '2%', '3%', '4%', '5%', '6%')),
    {},
    /"share" is not a finite number \("1%"\)/,
  ],
  [withCell(3, 2, '"1,250"'), {}, /mixes decimal marks: line 2 has "-0.75" and line 4 has "1,250"/],
  [withCell(3, 2, '"1'), {}, /line 4: a quote is never closed/],
  [write(named.with(3, ['s2', 1, 2])), {}, /line 4: there are 3 cells, but the header has 5/],
  [write([['y', 'a', 'b'], ...values.map((row) => row.toReversed())]), {}, /there are 4 cells, but the header has 3/],
  [
    write(withColumn(named, 'sex', 'male', 'Male', 'male', 'female', 'female', 'male')),
    {},
    /line 3: .*spell them alike/,
  ],
  [write(withColumn(named, 'kind', ...'abcabc')), { response: 'kind' }, /3 classes: "a", "b", "c"\. .*--case/],
  [write(named), { case: 'z' }, /no class "z"/],
  [write(named), { response: 'Y' }, /no column "Y"\. Did you mean "y"\?/],
  [write(named), { covariates: ['y'] }, /both --response and --covariates/],
  [write(plain.with(0, ['y', 'a', 'y', 'c'])), {}, /more than one variable named "y"/],
  [write(turn(named)), {}, /other axis .*--transpose/],
  [write(genes), { samples: write(responses) }, /other axis.*--transpose/],
  [write(genes), { transpose: true, samples: withCell(1, 0, 's0', responses) }, /other repeats sample IDs: "s0"/],
  [write(plain), { samples: write(responses) }, /file has no column of sample IDs/],
  [write(named), { samples: fixture('y.npy') }, /other has no sample IDs/],
  [Buffer.from(write(named), 'utf16le'), {}, /not UTF-8/],
  [Buffer.from(`é${write(named)}`, 'latin1'), {}, /not UTF-8/],
  [fixture('book.xlsx'), { sheet: 'z' }, /no sheet "z". Its sheets are data, turned/],
  [fixture('book.xlsx').subarray(0, 900), {}, /could not be read/],
  [fixture('zstd.parquet').subarray(0, 900), {}, /could not be read/],
  [fixture('rows.npy').subarray(0, 200), {}, /cut short/],
  [withShape('(90000, 90000)'), {}, /past the limit of 2,000,000,000 values/],
  [zipSync({ 'xl/worksheets/sheet1.xml': Buffer.from('<c r="XFD1048576"><v>1</v></c>') }), {}, /50,000,000 cells/],
  [swollenWorkbook(), {}, /past the limit of 500,000,000 bytes/],
  [gzipSync(Buffer.alloc(11e6, '\n')), {}, /past the limit of 10,000,000 rows/],
])('bad input is named: %#', async (contents, options, message) => {
  const error = await load(contents, options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});

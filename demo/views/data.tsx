/** The loaded data, which analyses and comparisons share: its state, its fields and its preview. */
import { useMemo, useState } from 'preact/hooks';
import { SelectField, TextField } from '../components/fields.tsx';
import { FileField } from '../components/file-field.tsx';
import { useValues } from '../components/form.tsx';
import { NameField, NamesField } from '../components/name-fields.tsx';
import { download } from '../download.ts';
import type { Job } from '../job.ts';
import type { Overview, Roles, Source } from '../worker/source.ts';

const LIKELY_RESPONSE = /^(y|response|outcome|phenotype|class|status)$/i;

export type Data = ReturnType<typeof useData>;

let sources = 0;

function variablesOf({ names, transposed }: Overview, transpose = transposed): string[] {
  return [...names.further, ...(transpose ? names.rows : names.columns)];
}

export function useData(job: Job) {
  const [source, setSource] = useState<Source | null>(null);
  const [overview, setOverview] = useState<Overview | null>(null);
  const [truth, setTruth] = useState<string[] | null>(null);
  const [roles, bind, setRoles] = useValues<Roles>({});
  const names = useMemo(() => (overview ? variablesOf(overview, roles.transpose) : []), [overview, roles.transpose]);

  /** `field` is the one that changed, and gets the blame for a failure. */
  function read(next: Omit<Source, 'id'>, field: string): void {
    const identified = { ...next, id: ++sources };
    setSource(identified);
    setOverview(null);
    const use = (found: Overview) => {
      setOverview(found);
      const likely = (transpose?: boolean) => variablesOf(found, transpose).find((name) => LIKELY_RESPONSE.test(name));
      setRoles((old) => ({ response: likely(old.transpose), ...old }));
    };
    job.run(
      `Reading ${next.file.name}`,
      ({ api }) => api.overviewOf(identified),
      use,
      () => field,
    );
  }

  function open(file?: File, genes: string[] | null = null): void {
    if (!file) return;
    setTruth(genes);
    setRoles({});
    read({ file }, 'file');
  }

  const openExample = () =>
    job.run(
      'Simulating',
      ({ api }) => api.makeExample(),
      ({ file, truth }) => open(file, truth),
    );

  /** Ties a field to a part of the source, whose change means reading again. */
  const bindSource = <Name extends 'samples' | 'sheet' | 'decimal'>(name: Name) => ({
    name,
    value: source?.[name],
    onChange: (value: Source[Name]) => source && read({ ...source, [name]: value }, name),
  });

  /** The field of the file that an error is about. */
  const blame = (message: string) =>
    (['file', 'samples'] as const).find((name) => source?.[name] && message.includes(source[name].name));

  return { blame, source, overview, truth, roles, names, bind, bindSource, open, openExample };
}

export function DataFields({ data }: { data: Data }) {
  const { source, overview, names, bind, bindSource, open, openExample } = data;
  const example = (
    <button type="button" class="link" onClick={openExample}>
      take the example
    </button>
  );
  const samples = bindSource('samples');
  const removal = (
    <button type="button" class="link" onClick={() => samples.onChange(undefined)}>
      Remove it
    </button>
  );
  return (
    <>
      <h2>Data</h2>
      <FileField
        name="file"
        label="Data file"
        value={source?.file}
        onChange={open}
        hint={<>Drop a CSV, TSV, xlsx, Parquet, npy, GCT or GEO file here, or {example}.</>}
      />
      {source && (
        <>
          <SelectField
            {...bind('transpose')}
            label="Layout"
            choices={
              overview?.transposed
                ? [
                    [undefined, 'Variables in rows'],
                    [false, 'Samples in rows'],
                  ]
                : [
                    [undefined, 'Samples in rows'],
                    [true, 'Variables in rows'],
                  ]
            }
          />
          <details>
            <summary>More about the data</summary>
            <FileField
              {...samples}
              label="Second file"
              hint={samples.value ? removal : 'A table with the response or covariates of each sample, joined by ID.'}
            />
            <SelectField
              {...bind('missing')}
              label="Missing values"
              choices={[
                [undefined, 'Stop with an error'],
                ['drop-samples', 'Drop samples'],
                ['drop-variables', 'Drop variables'],
                ['impute', 'Impute the mean'],
              ]}
            />
            <NamesField {...bind('ignore')} label="Leave out" names={names} />
            <NamesField {...bind('categorical')} label="Numbers that are categories" names={names} />
            <NameField {...bind('id')} label="Sample IDs" names={names} placeholder="found automatically" />
            <SelectField
              {...bindSource('decimal')}
              label="Decimal mark"
              choices={[
                [undefined, 'As the file suggests'],
                ['point', 'Point'],
                ['comma', 'Comma'],
              ]}
            />
            {/\.xls[xm]$/i.test(source.file.name) && (
              <TextField {...bindSource('sheet')} key={source.file} label="Sheet" placeholder="the first" settled />
            )}
          </details>
        </>
      )}
    </>
  );
}

export function Preview({ data: { source, overview, truth }, open }: { data: Data; open: boolean }) {
  if (!source || !overview) return null;
  const [header, ...rows] = overview.preview;
  const { file } = source;
  return (
    <details class="preview" open={open}>
      <summary>
        {file.name}: {overview.rows} rows, {overview.names.columns.length} columns
      </summary>
      <div class="scroll">
        <table aria-label="The first rows and columns">
          <thead>
            <tr>
              {header.map((cell) => (
                <th>{cell}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr>
                {row.map((cell) => (
                  <td>{cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {truth && (
        <p class="hint">
          Simulated expression, in which y depends on {truth.join(', ')}.{' '}
          <button type="button" class="link" onClick={() => download(file.name, file)}>
            Download the file
          </button>
        </p>
      )}
    </details>
  );
}

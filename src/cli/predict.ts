import { Command } from 'commander';
import { InputError } from '../data/errors.ts';
import { checkSavedModel } from '../estimators/saved-model.ts';
import { predict, type SavedModel } from '../index.ts';
import { formatCsv, type Rows } from '../io/index.ts';
import { numericColumns } from '../io/table.ts';
import { type OutputFlags, withOutputFlags } from './arguments.ts';
import { loadTable, loadText, openOutput } from './files.ts';
import { formatTable, report } from './terminal.ts';

async function loadModel(path: string): Promise<SavedModel> {
  const text = await loadText(path);
  try {
    return checkSavedModel(JSON.parse(text));
  } catch (cause) {
    const problem =
      cause instanceof SyntaxError
        ? 'This is not JSON; --model takes the model.json that fit writes'
        : (cause as Error).message;
    throw new InputError(`${path}: ${problem}`, { cause });
  }
}

async function run(file: string, { model: modelFile, out, json }: OutputFlags & { model: string }): Promise<void> {
  const model = await loadModel(modelFile);
  const table = await loadTable(file);
  const write = await openOutput(out, [file, modelFile]);
  // Only the model's own columns need to hold numbers. An empty model reads none.
  const wanted = new Set(model.variables.map(({ name }) => name));
  const columns = [...table.names.keys()].filter((j) => wanted.has(table.names[j]));
  const predictions = await predict(model, numericColumns(table, columns), {
    names: columns.map((j) => table.names[j]),
  });

  const samples = table.sampleNames ?? predictions.map((_, i) => String(i + 1));
  const rows: Rows = [['sample', 'prediction'], ...predictions.map((value, i) => [samples[i], value])];
  await write({ 'predictions.csv': formatCsv(rows) });
  report({ samples, predictions, warnings: [] }, json, () => formatTable(rows, (value) => value.toPrecision(7)));
}

export const predictCommand = withOutputFlags(
  new Command('predict')
    .description("predict new samples' responses from a saved model")
    .argument('<file>', "CSV or CSV.gz that has the model's variables, in any order")
    .requiredOption('--model <file>', 'the model.json that fit --out wrote'),
).action(run);

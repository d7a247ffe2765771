import { Command } from 'commander';
import { InputError } from '../data/errors.ts';
import { checkSavedModel } from '../estimators/saved-model.ts';
import type { SavedModel } from '../index.ts';
import { type Coding, toPredictors } from '../io/index.ts';
import { checkCoding } from '../io/predictors.ts';
import { reportPrediction } from '../reports/index.ts';
import { withOutputFlags } from './arguments.ts';
import { FILE_HELP, type LayoutFlags, loadTables, withLayoutFlags } from './data.ts';
import { loadText } from './files.ts';
import { analysisFlags, publish } from './publish.ts';

async function loadModel(path: string): Promise<{ model: SavedModel; coding?: Coding }> {
  const text = await loadText(path);
  try {
    const model = checkSavedModel(JSON.parse(text));
    return { model, coding: model.coding === undefined ? undefined : checkCoding(model.coding) };
  } catch (cause) {
    const problem =
      cause instanceof SyntaxError
        ? 'This is not JSON; --model takes the model.json that fit writes'
        : (cause as Error).message;
    throw new InputError(`${path}: ${problem}`, { cause });
  }
}

async function run(this: Command, file: string): Promise<void> {
  const { model: modelFile, ...flags } = analysisFlags<LayoutFlags & { model: string }>(this);
  const { model, coding } = await loadModel(modelFile);
  const { table, options } = await loadTables(file, flags);
  const wanted = model.variables.map(({ name }) => name);
  const data = await toPredictors(table, wanted, { ...options, coding });
  await publish(this, () => reportPrediction(model, data));
}

const command = new Command('predict')
  .description("predict new samples' responses from a saved model")
  .argument('<file>', FILE_HELP)
  .requiredOption('--model <file>', 'the model.json that fit --out wrote');

export const predictCommand = withLayoutFlags(withOutputFlags(command)).action(run);

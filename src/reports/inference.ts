import { OptionError } from '../data/errors.ts';
import {
  type DebiasedOptions,
  debiasedLasso,
  type MultiSplitOptions,
  multiSplit,
  ridgeProjection,
  type StabilityOptions,
  stabilitySelection,
} from '../index.ts';
import type { SupervisedDataset } from '../io/index.ts';
import { flagOf } from './command.ts';
import { asNumbers, withStatedFamily } from './family.ts';
import { projectionContents, splitContents, stabilityContents } from './inference-contents.ts';
import { dataReport, type Report } from './report.ts';

const PROJECTION = ['lambda', 'sigma', 'robust', 'significance', 'standIns'];

/** Each method's name, and the options that not all of them have. */
export const INFERENCE_METHODS = {
  split: {
    name: 'Multi sample splitting',
    options: ['splits', 'fraction', 'selector', 'keep', 'lambda', 'aggregation', 'significance', 'standIns'],
  },
  stability: { name: 'Stability selection', options: ['pairs', 'q', 'cutoff', 'expectedFalse', 'assumption'] },
  debiased: { name: 'Debiased lasso', options: [...PROJECTION, 'nodewiseLambda', 'tuningColumns'] },
  ridge: { name: 'Ridge projection', options: PROJECTION },
};

export type InferenceMethod = keyof typeof INFERENCE_METHODS;

export type InferenceRequest = Omit<MultiSplitOptions & StabilityOptions & DebiasedOptions, 'covariates'> & {
  /** Default: `split`. */
  method?: InferenceMethod;
};

function checkOptions(method: InferenceMethod, given: object): void {
  if (!Object.hasOwn(INFERENCE_METHODS, method))
    throw new OptionError(`method must be one of ${Object.keys(INFERENCE_METHODS).join(', ')}`);
  for (const [option, value] of Object.entries(given)) {
    const owners = Object.entries(INFERENCE_METHODS).flatMap(([name, { options }]) =>
      options.includes(option) ? name : [],
    );
    if (owners.length > 0 && !owners.includes(method))
      throw new OptionError(
        `${flagOf(option, value)} cannot be used with --method ${method}; it is for ${owners.join(', ')}`,
      );
  }
}

export async function reportInference(dataset: SupervisedDataset, request: InferenceRequest = {}): Promise<Report> {
  const { method = 'split', family: wanted, ...given } = request;
  checkOptions(method, given);
  const { x, response, covariates } = dataset;
  const options = { ...given, covariates };
  const title = `${INFERENCE_METHODS[method].name} for ${response}`;

  if (method === 'debiased' || method === 'ridge') {
    const advice = given.robust ? '' : '. Their variance is unequal, which --robust allows for';
    const data = asNumbers(dataset, wanted, `the ${method} method`, advice);
    const result = await (method === 'ridge' ? ridgeProjection : debiasedLasso)(x, data.y, options);
    return dataReport(data, { method, names: x.names, ...result }, { title, ...projectionContents(x, result) });
  }
  const data = withStatedFamily(dataset, wanted);
  const result = await (method === 'split' ? multiSplit : stabilitySelection)(x, data.y, {
    ...options,
    family: data.family,
  });
  const contents = 'splits' in result ? splitContents(x, result) : stabilityContents(x, result);
  return dataReport(data, { method, names: x.names, ...result }, { title, ...contents });
}

import { describe, InputError, listSome, OptionError } from '../data/errors.ts';
import {
  type Design,
  type Diagnosis,
  type DiagnosisOptions,
  diagnoseDesign,
  type Family,
  type RefitBiasOptions,
  type RefitBiasResult,
  refitBias,
} from '../index.ts';
import { nameOf } from '../inference/findings.ts';
import { variablesOf } from '../io/group-file.ts';
import type { Dataset, SupervisedDataset } from '../io/index.ts';
import { asNumbers } from './family.ts';
import { dataReport, namesOf, type Report } from './report.ts';
import { type ReportTable, tabulate } from './table.ts';

export interface DiagnosisRequest
  extends Omit<DiagnosisOptions, 'support'>,
    Pick<RefitBiasOptions, 'omitted' | 'significance'> {
  /** The names of the variables taken to be active. Default: those chosen for the response. */
  variables?: readonly string[];
  /** `gaussian` says that a response of a few whole numbers is a quantity. */
  family?: Family;
}

/** The name of a column of text stands for all its indicators. */
function locate(data: Dataset, names: readonly string[]): number[] {
  const origins = variablesOf(data);
  const columns = names.flatMap((name) => {
    const found = origins.flatMap((origin, j) => (origin === name || nameOf(data.x, j) === name ? j : []));
    if (found.length === 0) throw new OptionError(`--variables: there is no variable ${describe(name)}`);
    return found;
  });
  return [...new Set(columns)];
}

function conditionsTable({
  compatibility,
  restrictedEigenvalue,
  irrepresentable,
  betaMin,
  sigma,
}: Diagnosis): ReportTable {
  const quantities: [string, number | null][] = [
    ['compatibility constant φ², at least', compatibility.lower],
    ['compatibility constant φ², at most', compatibility.upper],
    ['restricted eigenvalue κ², at least', restrictedEigenvalue.lower],
    ['restricted eigenvalue κ², at most', restrictedEigenvalue.upper],
    ['irrepresentable θ, at these signs', irrepresentable.value],
    ['irrepresentable θ, at the worst signs', irrepresentable.worst],
    ['beta-min, without correlation', betaMin.uncorrelated],
    ['beta-min, on this design', betaMin.scale],
    ['noise σ', sigma],
  ];
  const table = tabulate(quantities, {
    quantity: ['quantity', ([name]) => name],
    value: ['value', ([, value]) => value],
  });
  return {
    name: 'conditions',
    title: 'Conditions on the design',
    note: 'Larger φ² and κ² are better, and θ should be under 1.',
    ...table,
  };
}

function duplicatesTable(x: Design, { identical, near }: Diagnosis['duplicates']): ReportTable {
  const sets = [...identical.map((variables) => ({ variables, correlation: null })), ...near];
  const table = tabulate(sets, {
    variables: ['variables', ({ variables }) => namesOf(x, variables).join(', ')],
    kind: ['kind', ({ correlation }) => (correlation === null ? 'identical' : 'near')],
    correlation: ['correlation', ({ correlation }) => correlation],
  });
  return { name: 'duplicates', title: 'Duplicate columns', ...table };
}

function sensitivityTable(x: Design, sensitivity: NonNullable<RefitBiasResult['sensitivity']>): ReportTable {
  return {
    name: 'sensitivity',
    title: 'Least squares on these variables, and what would overturn it',
    note:
      'If the variables were chosen on these same samples, their p-values are too small: infer gives valid ones. ' +
      'The effect is what the omitted variables would need, for one standard deviation, to account for the significance.',
    ...tabulate(sensitivity, {
      variable: ['variable', ({ variable }) => nameOf(x, variable)],
      estimate: ['estimate', ({ estimate }) => estimate],
      p_naive: ['naive p', ({ pValue }) => pValue, 'p'],
      omitted: ['omitted', ({ confounders }) => namesOf(x, confounders).join(', ')],
      effect: ['effect', ({ effect }) => effect],
    }),
  };
}

const CONDITION_NAMES = {
  compatibility: 'Compatibility',
  restrictedEigenvalue: 'Restricted eigenvalue',
  irrepresentable: 'Irrepresentable condition',
  duplicates: 'Duplicates',
  betaMin: 'Beta-min',
} as const;

export async function reportDiagnosis(dataset: Dataset, request: DiagnosisRequest = {}): Promise<Report> {
  const { variables, family, omitted, significance, ...options } = request;
  if (!dataset.y) {
    if (!variables) throw new OptionError('diagnose needs --variables, or a --response to choose them for');
    const misplaced = (['family', 'omitted', 'significance'] as const).find((name) => request[name] !== undefined);
    if (misplaced) throw new OptionError(`--${misplaced} needs --response`);
  }
  const data = dataset.y ? asNumbers(dataset as SupervisedDataset, family, 'the diagnosis') : dataset;
  const { x, y } = data;
  const diagnosis = await diagnoseDesign(x, y, { ...options, support: variables && locate(data, variables) });
  const { support, meanings, warnings } = diagnosis;

  const { sigma, signal } = options;
  const refit =
    y &&
    (await refitBias(x, y, { selected: support, omitted, significance, sigma, signal }).catch((error) => {
      // Collinear variables have no refit, which is no reason to withhold the diagnosis that says so.
      if (!(error instanceof InputError) || error instanceof OptionError) throw error;
      warnings.push(error.message);
    }));
  const sensitivity = refit?.sensitivity ?? null;
  const names = namesOf(x, support);
  return dataReport(
    data,
    { names, ...diagnosis, sensitivity },
    {
      title: 'Diagnosis of the design',
      conclusion: [
        `Taken as active${variables ? '' : `, as chosen for ${data.response}`}: ${listSome(names, 10)}.`,
        ...Object.entries(CONDITION_NAMES).map(([key, name]) => `${name}: ${meanings[key as keyof typeof meanings]}`),
      ],
      tables: [
        conditionsTable(diagnosis),
        duplicatesTable(x, diagnosis.duplicates),
        sensitivityTable(x, sensitivity ?? []),
      ],
    },
  );
}

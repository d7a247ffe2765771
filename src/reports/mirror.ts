import { type MirrorCurves, type MirrorStudyOptions, mirrorStudy } from '../index.ts';
import { mirrorFigure } from '../plots/study-figures.ts';
import { CURVES } from '../studies/mirror-runs.ts';
import { count, createReport, type Report } from './report.ts';
import { detailTable, tabulate } from './table.ts';

const CURVE_KEYS = { predictionError: 'pe', cp: 'cp', oracle: 'oracle', correctedCp: 'cp_corrected' };

function describeChoices({ groupSize, choices }: MirrorCurves): string {
  const [naive, corrected] = [choices.cp, choices.correctedCp].map(
    ({ size, lossRatio }) =>
      `${size.toFixed(0)}${lossRatio === null ? '' : ` (${lossRatio.toFixed(2)} times the least error)`}`,
  );
  const unit = groupSize === 1 ? 'single coefficients' : `groups of ${groupSize}`;
  return `Selecting ${unit}, it is best to keep ${choices.predictionError.size.toFixed(0)}. Naive Cp keeps ${naive}, and corrected Cp ${corrected}.`;
}

export async function reportMirrorStudy(options: MirrorStudyOptions = {}): Promise<Report> {
  const result = await mirrorStudy(options);
  const { byGroupSize, n, runs } = result;
  const choices = tabulate(byGroupSize, {
    group_size: ['group size', ({ groupSize }) => groupSize],
    best_size: ['best size', ({ choices }) => choices.predictionError.size, 'tenths'],
    cp_size: ['naive Cp', ({ choices }) => choices.cp.size, 'tenths'],
    cp_loss_ratio: ['its error ratio', ({ choices }) => choices.cp.lossRatio],
    cp_corrected_size: ['corrected Cp', ({ choices }) => choices.correctedCp.size, 'tenths'],
    cp_corrected_loss_ratio: ['its error ratio', ({ choices }) => choices.correctedCp.lossRatio],
  });
  const note = "The mean number of coefficients that each criterion keeps, and its error over the best size's.";
  return createReport(result, {
    title: 'The mirror effect',
    facts: [`${count(n, 'coefficient')}, ${count(runs, 'run')}`],
    conclusion: byGroupSize.map(describeChoices),
    tables: [
      { name: 'mirror-choices', title: 'Sizes chosen', note, ...choices },
      detailTable('mirror-curves', 'Curves', [
        ['group_size', 'size', ...CURVES.map((curve) => CURVE_KEYS[curve])],
        ...byGroupSize.flatMap((each) =>
          each.sizes.map((size, k) => [each.groupSize, size, ...CURVES.map((curve) => each[curve][k])]),
        ),
      ]),
    ],
    figures: [mirrorFigure(result)],
  });
}

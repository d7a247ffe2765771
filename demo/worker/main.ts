/** Everything that takes time runs here, so the page never freezes, and ending this worker cancels it. */
import { expose } from 'comlink';
import { describeHardware, type MirrorStudyOptions, type Progress } from 'lassoscreen';
import { toDataset } from 'lassoscreen/io';
import {
  type FitRequest,
  type InferenceRequest,
  type Report,
  reportFit,
  reportInference,
  reportMirrorStudy,
  reportScreening,
  reportStudy,
  type ScreenRequest,
  type StudyRequest,
  toStudyDataset,
  withCommand,
} from 'lassoscreen/reports';
import { benchmark } from './benchmark.ts';
import { makeExample } from './example.ts';
import { flagsOf, open, overviewOf, type Roles, type Source } from './source.ts';

export type Analysis =
  ({ task: 'screen' } & ScreenRequest) | ({ task: 'fit' } & FitRequest) | ({ task: 'infer' } & InferenceRequest);

type OnProgress = (progress: Progress) => void;

/** The page draws a bar of 100 steps, and has no use for more messages than that. */
function inSteps(onProgress: OnProgress): OnProgress {
  let shown = -1;
  return (progress) => {
    const step = Math.floor((100 * progress.done) / progress.total);
    if (step !== shown) onProgress(progress);
    shown = step;
  };
}

/** The raw result is large, and the page shows none of it. */
const lighten = (report: Report): Report => ({ ...report, result: {} });

const api = {
  describeHardware,
  makeExample,
  overviewOf,
  benchmark,

  async analyse(source: Source, roles: Roles & { response: string }, analysis: Analysis, onProgress: OnProgress) {
    const data = await toDataset(...(await open(source, roles)));
    const { task, ...options } = analysis;
    const request = { ...options, onProgress: inSteps(onProgress) };
    const reports = {
      screen: () => reportScreening(data, request as ScreenRequest),
      fit: () => reportFit(data, { ...(request as FitRequest), keepMeans: roles.missing === 'impute' }),
      infer: () => reportInference(data, request as InferenceRequest),
    };
    return withCommand(lighten(await reports[task]()), task, [source.file.name], {
      ...flagsOf(source, roles),
      ...options,
    });
  },

  async compare(
    source: Source,
    roles: Roles,
    options: StudyRequest,
    onProgress: OnProgress,
    onPartial: (report: Report) => void,
  ) {
    const data = await toStudyDataset(...(await open(source, roles)));
    const report = await reportStudy([data], {
      ...options,
      onProgress: inSteps(onProgress),
      onPartial: (partial) => onPartial(lighten(partial)),
    });
    return withCommand(lighten(report), 'study', [source.file.name], { ...flagsOf(source, roles), ...options });
  },

  async mirror(options: MirrorStudyOptions, onProgress: OnProgress) {
    const report = await reportMirrorStudy({ ...options, onProgress: inSteps(onProgress) });
    return withCommand(lighten(report), 'study mirror', [], options);
  },
};

export type Api = typeof api;

expose(api);

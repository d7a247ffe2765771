export { Design, type DesignInput, type DesignOptions } from './data/design.ts';
export { InputError } from './data/errors.ts';
export type { FlatMatrix, MatrixInput, Responses } from './data/input.ts';
export { describeHardware, type Hardware } from './engine/describe.ts';
export { GpuError } from './engine/gpu/error.ts';
export type { CommonOptions, CommonResult, Progress } from './engine/session.ts';
export {
  type ElasticNetOptions,
  elasticNet,
  lasso,
  type PathResult,
  ridge,
  type SparseVector,
} from './estimators/elastic-net.ts';
export type { FitOptions } from './estimators/fit-options.ts';
export { SCREENING_METHODS, type ScreeningMethod } from './estimators/methods.ts';
export { type ScreenOptions, type ScreenResult, screen } from './estimators/screen.ts';
export { type SimulatedData, type SimulationOptions, simulateExpression } from './studies/example.ts';
export type { Performance, RocCurve } from './studies/performance.ts';
export type { StudySetting } from './studies/scenario.ts';
export {
  type MethodScore,
  type ScenarioResult,
  type ScreeningStudyOptions,
  type ScreeningStudyResult,
  screeningStudy,
} from './studies/screening.ts';

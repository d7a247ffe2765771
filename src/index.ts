export { Design, type DesignInput, type DesignOptions } from './data/design.ts';
export { InputError } from './data/errors.ts';
export type { FlatMatrix, MatrixInput, Responses } from './data/input.ts';
export type { Label } from './data/options.ts';
export { type Diagnosis, type DiagnosisOptions, diagnoseDesign } from './diagnostics/diagnose-design.ts';
export { type RefitBiasOptions, type RefitBiasResult, refitBias } from './diagnostics/refit-bias.ts';
export { FAMILIES, type Family } from './engine/backend.ts';
export { describeHardware, type Hardware } from './engine/describe.ts';
export { GpuError } from './engine/gpu/error.ts';
export type { CommonOptions, CommonResult, Progress } from './engine/session.ts';
export { type ElasticNetOptions, elasticNet, lasso, ridge } from './estimators/elastic-net.ts';
export type { FitOptions } from './estimators/fit-options.ts';
export { type GroupLassoOptions, groupLasso } from './estimators/group-lasso.ts';
export type { GroupOptions } from './estimators/groups.ts';
export { PAPER_METHODS, SCREENING_METHODS, type ScreeningMethod } from './estimators/methods.ts';
export type { PathResult, SparseVector } from './estimators/paths.ts';
export { PENALTIES, type Penalty } from './estimators/penalties.ts';
export {
  type Fitted,
  type LinearModel,
  type PredictOptions,
  predict,
  type SaveOptions,
  saveModel,
} from './estimators/predict.ts';
export { adaptiveLasso, type ConcaveOptions, mcp, scad } from './estimators/reweighted.ts';
export type { SavedModel } from './estimators/saved-model.ts';
export { type ScreenOptions, type ScreenResult, screen } from './estimators/screen.ts';
export { type DebiasedOptions, type DebiasedResult, debiasedLasso } from './inference/debiased-lasso.ts';
export type { Candidate, Finding, Interval } from './inference/findings.ts';
export { type MultiSplitOptions, type MultiSplitResult, multiSplit } from './inference/multi-split.ts';
export { type Nodewise, type NodewiseOptions, nodewiseLasso } from './inference/nodewise.ts';
export type { ProjectionOptions, ProjectionResult } from './inference/projection.ts';
export { ridgeProjection } from './inference/ridge-projection.ts';
export { SELECTORS, type Selector } from './inference/selectors.ts';
export type { ExplicitSplit } from './inference/splits.ts';
export { type StabilityOptions, type StabilityResult, stabilitySelection } from './inference/stability.ts';
export { CRITERIA, type Criterion } from './selection/criteria.ts';
export {
  type CrossValidationOptions,
  type CrossValidationResult,
  crossValidate,
  type LossCurve,
  MEASURES,
} from './selection/cross-validate.ts';
export { type SelectionOptions, type SelectionResult, selectModel } from './selection/select-model.ts';
export { type SimulatedData, type SimulationOptions, simulateExpression } from './studies/example.ts';
export { type MirrorCurves, type MirrorStudyOptions, type MirrorStudyResult, mirrorStudy } from './studies/mirror.ts';
export type { Performance, RocCurve } from './studies/performance.ts';
export type { StudySetting } from './studies/scenario.ts';
export {
  type MethodScore,
  type ScenarioResult,
  type ScreeningStudyOptions,
  type ScreeningStudyResult,
  screeningStudy,
} from './studies/screening.ts';
export { type ZonalPoint, type ZonalStudyOptions, type ZonalStudyResult, zonalStudy } from './studies/zonal.ts';

/** The options of each analysis. Those that only specialists change are left to the command line. */
import { SCREENING_METHODS } from 'lassoscreen';
import {
  CRITERION_NAMES,
  type FitRequest,
  INFERENCE_METHODS,
  type InferenceMethod,
  type InferenceRequest,
  METHOD_NAMES,
  type ScreenRequest,
} from 'lassoscreen/reports';
import { NumberField, NumbersField, SelectField } from '../components/fields.tsx';
import type { Bind, Bound } from '../components/form.tsx';

export function SeedField(bound: Bound<number>) {
  return <NumberField {...bound} label="Seed" placeholder="a new one" />;
}

export function ScreenFields({ bind }: { bind: Bind<ScreenRequest> }) {
  return (
    <>
      <SelectField
        {...bind('method')}
        label="Method"
        choices={SCREENING_METHODS.map((method) => [method, METHOD_NAMES[method]])}
      />
      <NumberField {...bind('keep')} label="Variables to keep" placeholder="half the samples" />
    </>
  );
}

const CRITERIA = Object.entries(CRITERION_NAMES).map(
  ([criterion, name]) => [criterion as FitRequest['select'], name[0].toUpperCase() + name.slice(1)] as const,
);

export function FitFields({ bind }: { bind: Bind<FitRequest> }) {
  return (
    <>
      <SelectField
        {...bind('select')}
        label="Choose the model by"
        choices={[[undefined, 'What suits the data'], ['cv', 'Cross-validation'], ...CRITERIA]}
      />
      <SelectField
        {...bind('penalty')}
        label="Penalty"
        choices={[
          [undefined, 'Lasso'],
          ['adaptive', 'Adaptive lasso'],
          ['scad', 'SCAD'],
          ['mcp', 'MCP'],
        ]}
      />
      <details>
        <summary>More about the fit</summary>
        <NumbersField
          {...bind('alpha')}
          label="Elastic-net mix α"
          placeholder="1"
          hint="From 0 (ridge) to 1 (lasso). Give several to choose among."
        />
        <SelectField
          {...bind('measure')}
          label="Held-out loss"
          choices={[
            [undefined, 'Squared error or deviance'],
            ['class', 'Misclassification'],
            ['auc', 'AUC'],
          ]}
        />
        <SelectField
          {...bind('rule')}
          label="Rule"
          choices={[
            [undefined, 'Smallest within a standard error'],
            ['min', 'Least error'],
          ]}
        />
        <SeedField {...bind('seed')} />
      </details>
    </>
  );
}

const METHODS = Object.entries(INFERENCE_METHODS).map(
  ([method, { name }]) => [method as InferenceMethod, name] as const,
);

export type InferenceValues = InferenceRequest & { splits?: number };

/** `onMethod` starts afresh, since the methods have different options. */
export function InferenceFields({
  bind,
  onMethod,
}: {
  bind: Bind<InferenceValues>;
  onMethod(method?: InferenceMethod): void;
}) {
  const method = bind('method').value ?? 'split';
  const has = (option: string) => INFERENCE_METHODS[method].options.includes(option);
  return (
    <>
      <SelectField {...bind('method')} onChange={onMethod} label="Method" choices={METHODS} />
      <div class="pair" key={method}>
        {has('significance') && <NumberField {...bind('significance')} label="Significance" placeholder="0.05" />}
        {has('splits') && <NumberField {...bind('splits')} label="Splits" placeholder="100" />}
        {has('expectedFalse') && <NumberField {...bind('expectedFalse')} label="Expected false" placeholder="1" />}
        {has('q') && <NumberField {...bind('q')} label="Subsample's q" placeholder="up to 20" />}
        {has('robust') && (
          <SelectField
            {...bind('robust')}
            label="Errors"
            choices={[
              [undefined, 'Plain'],
              [true, 'Robust'],
            ]}
          />
        )}
        <SeedField {...bind('seed')} />
      </div>
    </>
  );
}

import { useState } from 'preact/hooks';
import { type Bound, Field, type FieldProps } from './form.tsx';

type Props<Value, Extra = unknown> = FieldProps & Bound<Value> & Extra;
type Choices<Value> = { choices: readonly (readonly [value: Value, label: string])[] };

export function SelectField<Value>({
  value,
  onChange,
  choices,
  ...field
}: Props<Value, Choices<NoInfer<Value> | undefined>>) {
  const chosen = Math.max(
    0,
    choices.findIndex(([each]) => each === value),
  );
  return (
    <Field {...field}>
      {(attributes) => (
        <select
          {...attributes}
          value={chosen}
          onChange={(event) => onChange(choices[event.currentTarget.selectedIndex][0])}
        >
          {choices.map(([, label], k) => (
            <option key={label} value={k}>
              {label}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

/** At least one stays ticked. */
export function CheckboxesField<Value>({
  value = [],
  onChange,
  choices,
  ...field
}: Props<readonly Value[], Choices<NoInfer<Value>>>) {
  const toggle = (toggled: Value) =>
    onChange(choices.map(([each]) => each).filter((each) => value.includes(each) !== (each === toggled)));
  return (
    <Field {...field} group>
      {() => (
        <div class="choices">
          {choices.map(([each, label]) => (
            <label key={label}>
              <input
                type="checkbox"
                checked={value.includes(each)}
                disabled={value.length === 1 && value[0] === each}
                onChange={() => toggle(each)}
              />{' '}
              {label}
            </label>
          ))}
        </div>
      )}
    </Field>
  );
}

interface Typed<Value> {
  placeholder?: string;
  /** What the browser accepts. */
  input?: { type: 'number'; step: 'any' } | { pattern: string; title: string };
  parse(text: string): Value;
  /** Reports the value once typing has ended, instead of at each key. */
  settled?: boolean;
}

/** It keeps what was typed, since "0." and "2," would not survive being parsed and written back. */
function TypedField<Value>({
  value,
  onChange,
  placeholder,
  input,
  parse,
  settled,
  ...field
}: Props<Value, Typed<Value>>) {
  const [initial] = useState(String(value ?? ''));
  const change = ({ currentTarget: { value: text } }: { currentTarget: HTMLInputElement }) =>
    onChange(text.trim() === '' ? undefined : parse(text));
  return (
    <Field {...field}>
      {(attributes) => (
        <input
          {...attributes}
          {...input}
          placeholder={placeholder}
          defaultValue={initial}
          {...{ [settled ? 'onChange' : 'onInput']: change }}
        />
      )}
    </Field>
  );
}

type Hinted<Value> = Props<Value, Pick<Typed<Value>, 'placeholder' | 'settled'>>;

export function TextField(props: Hinted<string>) {
  return <TypedField {...props} parse={String} />;
}

export function NumberField(props: Hinted<number>) {
  return <TypedField {...props} input={{ type: 'number', step: 'any' }} parse={Number} />;
}

export function NumbersField(props: Hinted<readonly number[]>) {
  const input = { pattern: ' *[\\d.]+( *, *[\\d.]+)* *', title: 'Numbers, separated by commas' };
  return <TypedField {...props} input={input} parse={(text) => text.split(',').map(Number)} />;
}

/** A slider over `steps`, whose label ends with its value. */
export function SliderField({
  value,
  onChange,
  steps,
  format,
  ...field
}: Props<number, { steps: number[]; format(value: number): string }>) {
  const text = format(value ?? steps[0]);
  return (
    <Field {...field} label={`${field.label}: ${text}`}>
      {(attributes) => (
        <input
          {...attributes}
          type="range"
          max={steps.length - 1}
          value={steps.indexOf(value ?? steps[0])}
          aria-valuetext={text}
          onInput={(event) => onChange(steps[event.currentTarget.valueAsNumber])}
        />
      )}
    </Field>
  );
}

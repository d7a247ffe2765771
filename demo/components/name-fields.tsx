/** Fields for the names of columns, of which there are too many to list. They suggest those that match. */
import type { InputHTMLAttributes } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { type Bound, Field, type FieldProps } from './form.tsx';

const MOST_SUGGESTIONS = 30;

type Props<Value> = FieldProps & Bound<Value> & { names: readonly string[]; placeholder?: string };

type InputProps = { id: string; names: readonly string[]; value: string } & Pick<
  InputHTMLAttributes<HTMLInputElement>,
  'placeholder' | 'required' | 'onInput' | 'onChange' | 'onKeyDown'
>;

function NameInput({ names, ...input }: InputProps) {
  const wanted = input.value.toLowerCase();
  const matches = useMemo(
    () =>
      new Set(names.filter((name) => name !== '' && name.toLowerCase().includes(wanted)).slice(0, MOST_SUGGESTIONS)),
    [names, wanted],
  );
  return (
    <>
      <input {...input} list={`${input.id}-names`} autocomplete="off" />
      <datalist id={`${input.id}-names`}>
        {[...matches].map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  );
}

export function NameField({
  value = '',
  onChange,
  names,
  placeholder,
  required,
  ...field
}: Props<string> & { required?: boolean }) {
  return (
    <Field {...field}>
      {(attributes) => (
        <NameInput
          {...attributes}
          names={names}
          placeholder={placeholder}
          required={required}
          value={value}
          onInput={(event) => onChange(event.currentTarget.value || undefined)}
        />
      )}
    </Field>
  );
}

/** A name is added when it is picked, on Enter, or on leaving the field. */
export function NamesField({ value = [], onChange, names, placeholder = 'none', ...field }: Props<readonly string[]>) {
  const [typed, setTyped] = useState('');
  function add({ value: name }: HTMLInputElement): void {
    if (name.trim() !== '') onChange([...new Set([...value, names.includes(name) ? name : name.trim()])]);
    setTyped('');
  }
  function addOnEnter(event: KeyboardEvent & { currentTarget: HTMLInputElement }): void {
    if (event.key !== 'Enter' || typed === '') return;
    event.preventDefault();
    add(event.currentTarget);
  }
  return (
    <Field {...field}>
      {(attributes) => (
        <>
          <NameInput
            {...attributes}
            names={names}
            placeholder={value.length > 0 ? 'add another' : placeholder}
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
            onChange={(event) => add(event.currentTarget)}
            onKeyDown={addOnEnter}
          />
          <div class="chips">
            {value.map((name) => (
              <button
                key={name}
                type="button"
                class="small"
                aria-label={`Remove ${name}`}
                onClick={() => onChange(value.filter((each) => each !== name))}
              >
                {name} ×
              </button>
            ))}
          </div>
        </>
      )}
    </Field>
  );
}

/** A job's form. It shows the job's progress, and puts its error beside the field that caused it. */
import { type ComponentChildren, createContext } from 'preact';
import { useContext, useEffect, useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Failure, Job } from '../job.ts';

/** The label of each field on show, by the name of its option. */
type Labels = Map<string, string>;

const FLAG = /--(?:no-)?([a-z\d-]+)/g;
const optionOf = (flag: string) => flag.replaceAll(/-(.)/g, (_, letter) => letter.toUpperCase());

/** The library's messages begin with the option at fault, or else name the flag that would help. */
function place({ message, field }: Failure, labels: Labels): Failure {
  const leading = /^(?:--|settings\[\d+\]\.)?([\w-]+)(?=[ :[])/.exec(message)?.[1] ?? '';
  const named = [leading, ...Array.from(message.matchAll(FLAG), ([, flag]) => flag)].map(optionOf);
  return {
    field: [...named, field, /^The response/.test(message) ? 'response' : undefined].find(
      (name) => name && labels.has(name),
    ),
    message: message
      .replace(/^--[\w-]+: (.)/, (_, first) => first.toUpperCase())
      .replaceAll(FLAG, (flag, name) => (labels.has(optionOf(name)) ? `“${labels.get(optionOf(name))}”` : flag)),
  };
}

const FormContext = createContext<{ labels: Labels; failure: Failure | null }>({ labels: new Map(), failure: null });

function ErrorText({ id, message }: { id?: string; message: string }) {
  const ref = useRef<HTMLParagraphElement>(null);
  useEffect(() => {
    ref.current?.closest('details')?.setAttribute('open', '');
    ref.current?.scrollIntoView({ block: 'nearest' });
  }, []);
  return (
    <p id={id} ref={ref} class="error" role="alert">
      {message}
    </p>
  );
}

function JobStatus({ job: { running, cancel } }: { job: Job }) {
  if (!running) return null;
  const { label, progress } = running;
  return (
    <div class="status">
      <span role="status">{label}…</span>
      {progress ? (
        <progress aria-label={label} value={progress.done} max={progress.total} />
      ) : (
        <progress key="waiting" aria-label={label} />
      )}
      <button type="button" onClick={cancel}>
        Cancel
      </button>
    </div>
  );
}

interface FormProps {
  job: Job;
  /** The button's text. Without it there is no button. */
  action?: string;
  onSubmit?: () => void;
  children: ComponentChildren;
}

export function Form({ job, action, onSubmit, children }: FormProps) {
  const [labels] = useState<Labels>(() => new Map());
  const failure = job.failure && place(job.failure, labels);
  function submit(event: Event): void {
    event.preventDefault();
    onSubmit?.();
  }
  return (
    <form class="controls" onSubmit={submit}>
      <FormContext.Provider value={{ labels, failure }}>{children}</FormContext.Provider>
      {action && (
        <button type="submit" class="primary">
          {action}
        </button>
      )}
      {failure && !failure.field && <ErrorText message={failure.message} />}
      <JobStatus job={job} />
    </form>
  );
}

export interface FieldProps {
  name: string;
  label: string;
  hint?: ComponentChildren;
}

interface Attributes {
  id: string;
  'aria-invalid': boolean;
  'aria-describedby': string;
}

/** A label, a hint and an error around a control, or around a `group` of them. */
export function Field({
  name,
  label,
  hint,
  group,
  children,
}: FieldProps & { group?: boolean; children: (attributes: Attributes) => ComponentChildren }) {
  const id = useId();
  const { labels, failure } = useContext(FormContext);
  useLayoutEffect(() => {
    labels.set(name, label);
    return () => labels.delete(name);
  }, [labels, name, label]);
  const error = failure?.field === name && failure.message;
  const Box = group ? 'fieldset' : 'div';
  return (
    <Box class="field">
      {group ? <legend>{label}</legend> : <label for={id}>{label}</label>}
      {children({ id, 'aria-invalid': Boolean(error), 'aria-describedby': `${id}-${error ? 'error' : 'hint'}` })}
      {error && <ErrorText id={`${id}-error`} message={error} />}
      {hint && (
        <p id={`${id}-hint`} class="hint">
          {hint}
        </p>
      )}
    </Box>
  );
}

export interface Bound<Value> {
  name: string;
  /** Undefined leaves the choice to the library. */
  value: Value | undefined;
  onChange(value: Value | undefined): void;
}

export type Bind<Values> = <Name extends keyof Values & string>(name: Name) => Bound<NonNullable<Values[Name]>>;

/** A form's values, and a function that ties a field to one of them. A value that is cleared is removed. */
export function useValues<Values extends object>(initial: Values) {
  const [values, setValues] = useState(initial);
  const bind: Bind<Values> = (name) => ({
    name,
    value: values[name] ?? undefined,
    onChange: (value) =>
      setValues(({ [name]: _, ...rest }) => (value === undefined ? rest : { ...rest, [name]: value }) as Values),
  });
  return [values, bind, setValues] as const;
}

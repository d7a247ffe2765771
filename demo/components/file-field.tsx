import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { type Bound, Field, type FieldProps } from './form.tsx';

/** A file is chosen, or dropped on the box. */
export function FileField({ value, onChange, ...field }: FieldProps & Bound<File>) {
  const [over, setOver] = useState(false);
  const input = useRef<HTMLInputElement>(null);
  // The control names the file, however that came.
  function show(file?: File): void {
    const transfer = new DataTransfer();
    if (file) transfer.items.add(file);
    if (input.current) input.current.files = transfer.files;
  }
  useLayoutEffect(() => show(value), [value]);
  function drag(event: DragEvent): void {
    event.preventDefault();
    setOver(event.type === 'dragover');
    const dropped = event.type === 'drop' && event.dataTransfer?.files[0];
    if (dropped) onChange(dropped);
  }
  return (
    <Field {...field}>
      {(attributes) => (
        <label class={over ? 'drop over' : 'drop'} onDragOver={drag} onDragLeave={drag} onDrop={drag}>
          <input
            {...attributes}
            ref={input}
            type="file"
            // Otherwise choosing a file again, once it is corrected, would be no change.
            onClick={() => show()}
            onCancel={() => show(value)}
            onChange={(event) => onChange(event.currentTarget.files?.[0])}
          />
        </label>
      )}
    </Field>
  );
}

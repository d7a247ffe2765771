import type { Hardware } from 'lassoscreen';
import type { Report } from 'lassoscreen/reports';
import { useState } from 'preact/hooks';
import { SelectField } from '../components/fields.tsx';
import { Form, useValues } from '../components/form.tsx';
import { ReportView } from '../components/report-view.tsx';
import { useJob } from '../job.ts';
import type { Size } from '../worker/benchmark.ts';

const SIZES: Size[] = [
  { n: 30, p: 100, runs: 4 },
  { n: 72, p: 4000, runs: 200 },
  { n: 200, p: 20_000, runs: 200 },
];

export function BenchmarkView({ hardware }: { hardware: Hardware | null }) {
  const job = useJob();
  const [{ size = SIZES[hardware?.gpu?.software ? 0 : 1] }, bind] = useValues<{ size?: Size }>({});
  const [report, setReport] = useState<Report | null>(null);
  function measure(): void {
    setReport(null);
    job.run('Timing', ({ api, onProgress }) => api.benchmark(size, onProgress), setReport);
  }
  return (
    <>
      <Form job={job} action="Run the benchmark" onSubmit={measure}>
        <h2>Benchmark</h2>
        <SelectField
          {...bind('size')}
          value={size}
          label="Size"
          choices={SIZES.map((each) => [each, `${each.n} samples, ${each.p} variables`])}
        />
      </Form>
      <div>
        {report ? (
          <ReportView report={report} />
        ) : (
          <div class="intro">
            <h2>Does the GPU pay on this device?</h2>
            <p>
              Four tasks run on simulated data, once on each backend. You get their times, and how far their answers
              differ.
            </p>
            {hardware && (
              <p>
                {hardware.gpu ? `The GPU is ${hardware.gpu.name}.` : `Only the CPU can be timed. ${hardware.reason}.`}
              </p>
            )}
          </div>
        )}
      </div>
    </>
  );
}

import type { Report } from 'lassoscreen/reports';
import { useEffect, useState } from 'preact/hooks';
import { SliderField } from '../components/fields.tsx';
import { Form, useValues } from '../components/form.tsx';
import { ReportView } from '../components/report-view.tsx';
import { useJob } from '../job.ts';

/** Among the blocks that are not empty, the library's proportions of the four kinds. */
const KINDS = [0.08, 0.08, 0.04, 0.8];
const PAUSE_MILLISECONDS = 150;

export function MirrorView() {
  const job = useJob();
  const [{ groupSize, empty, sigma }, bind] = useValues({ groupSize: 5, empty: 0.75, sigma: 1 });
  const [report, setReport] = useState<Report | null>(null);

  useEffect(() => {
    const shares = [...KINDS.map((share) => Number((share * (1 - empty)).toFixed(6))), empty];
    // One seed, so that a change in the picture comes from the sliders alone.
    const options = { groupSizes: [groupSize], shares, sigma, runs: 100, seed: 1 };
    const simulate = () => job.run('Simulating', ({ api, onProgress }) => api.mirror(options, onProgress), setReport);
    const timer = setTimeout(simulate, PAUSE_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [groupSize, empty, sigma]);

  return (
    <>
      <Form job={job}>
        <h2>Simulation</h2>
        <p class="hint">
          Mallows's Cp estimates a model's error as if its variables had been fixed beforehand. Selection picks the
          luckiest noise too, so naive Cp keeps too many. The mirror correction repairs that.
        </p>
        <SliderField
          {...bind('groupSize')}
          label="Group size"
          steps={[1, 2, 4, 5, 10, 20]}
          format={String}
          hint="Coefficients that are kept or dropped together."
        />
        <SliderField
          {...bind('empty')}
          label="Sparsity"
          steps={[0, 0.25, 0.5, 0.75, 0.9, 0.95]}
          format={(share) => `${Math.round(100 * share)}%`}
          hint="The share of blocks of 20 coefficients that are empty."
        />
        <SliderField
          {...bind('sigma')}
          label="Noise"
          steps={[0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4]}
          format={String}
          hint="Its standard deviation. A nonzero coefficient is about 5."
        />
      </Form>
      <div>{report && <ReportView report={report} announce={false} />}</div>
    </>
  );
}

import { PAPER_METHODS, SCREENING_METHODS } from 'lassoscreen';
import type { Report, StudyRequest } from 'lassoscreen/reports';
import { useEffect, useState } from 'preact/hooks';
import { CheckboxesField, NumberField, NumbersField } from '../components/fields.tsx';
import { Form, useValues } from '../components/form.tsx';
import { NameField } from '../components/name-fields.tsx';
import { ReportView } from '../components/report-view.tsx';
import type { DataViewProps } from './analyse.tsx';
import { SeedField } from './analysis-fields.tsx';
import { DataFields, Preview } from './data.tsx';

export function CompareView({ data, job, backend }: DataViewProps) {
  const { source, overview, names } = data;
  const [options, bind] = useValues<StudyRequest>({ methods: PAPER_METHODS, corr: ['norm', 'high'], runs: 50 });
  const [report, setReport] = useState<Report | null>(null);
  useEffect(() => setReport(null), [source]);

  function compare(): void {
    if (!source) return;
    const { covariates: _covariates, case: _case, ...roles } = data.roles;
    setReport(null);
    job.run(
      'Comparing',
      ({ api, onProgress, whileRunning }) =>
        api.compare(source, roles, { ...options, backend }, onProgress, whileRunning(setReport)),
      setReport,
      data.blame,
    );
  }

  return (
    <>
      <Form job={job} action={overview ? 'Compare' : undefined} onSubmit={compare}>
        <DataFields data={data} />
        {source && overview && (
          <>
            <h2>Study</h2>
            <NameField {...data.bind('response')} label="Response to leave out" names={names} />
            <CheckboxesField
              {...bind('methods')}
              label="Methods"
              choices={SCREENING_METHODS.map((method) => [method, method])}
            />
            <div class="pair">
              <NumbersField {...bind('p')} label="Variables, p" placeholder="250, 1000" />
              <NumbersField {...bind('s0')} label="Active ones, s₀" placeholder="5, 20" />
              <NumbersField {...bind('snr')} label="Signal to noise" placeholder="2, 8" />
              <NumberField {...bind('runs')} label="Runs" placeholder="200" />
            </div>
            <CheckboxesField
              {...bind('corr')}
              label="The active ones are"
              choices={[
                ['norm', 'random'],
                ['high', 'correlated'],
              ]}
            />
            <SeedField {...bind('seed')} />
          </>
        )}
      </Form>
      <div>
        <Preview data={data} open={!report} />
        {report && !report.command && !job.running && (
          <p class="error">The study was stopped. These are the settings that it finished.</p>
        )}
        {report ? (
          <ReportView report={report} />
        ) : (
          <div class="intro">
            <h2>Which method suits your matrix?</h2>
            <p>
              The study plants a few active variables in your own measurements, simulates a response from them, and
              counts how many each method finds. The curves appear as each setting finishes.
            </p>
          </div>
        )}
      </div>
    </>
  );
}

import type { CommonOptions, Family } from 'lassoscreen';
import type { FitRequest, Report, ScreenRequest } from 'lassoscreen/reports';
import { useEffect, useState } from 'preact/hooks';
import { SelectField, TextField } from '../components/fields.tsx';
import { Form, useValues } from '../components/form.tsx';
import { NameField, NamesField } from '../components/name-fields.tsx';
import { ReportView } from '../components/report-view.tsx';
import type { Job } from '../job.ts';
import type { Analysis } from '../worker/main.ts';
import { FitFields, InferenceFields, type InferenceValues, ScreenFields } from './analysis-fields.tsx';
import { type Data, DataFields, Preview } from './data.tsx';

export interface DataViewProps {
  data: Data;
  job: Job;
  backend: CommonOptions['backend'];
}

const TASKS = {
  screen: { goal: 'Screen: make a shortlist', action: 'Screen', doing: 'Screening' },
  fit: { goal: 'Fit: build a model', action: 'Fit', doing: 'Fitting' },
  infer: { goal: 'Infer: get p-values', action: 'Infer', doing: 'Testing' },
};
const GOALS = Object.entries(TASKS).map(([task, { goal }]) => [task as Analysis['task'], goal] as const);

export function AnalyseView({ data, job, backend }: DataViewProps) {
  const { source, overview, roles, names } = data;
  const [{ task, family }, bind] = useValues<{ task: Analysis['task']; family?: Family }>({ task: 'screen' });
  const [screen, bindScreen] = useValues<ScreenRequest>({});
  const [fit, bindFit] = useValues<FitRequest>({});
  const [infer, bindInfer, setInfer] = useValues<InferenceValues>({});
  const [report, setReport] = useState<Report | null>(null);
  useEffect(() => setReport(null), [source]);

  function analyse(): void {
    const { response } = roles;
    if (!source || !response) return;
    const analysis = { task, ...{ screen, fit, infer }[task], family, backend } as Analysis;
    setReport(null);
    job.run(
      TASKS[task].doing,
      ({ api, onProgress }) => api.analyse(source, { ...roles, response }, analysis, onProgress),
      setReport,
      data.blame,
    );
  }

  return (
    <>
      <Form job={job} action={overview ? TASKS[task].action : undefined} onSubmit={analyse}>
        <DataFields data={data} />
        {source && overview && (
          <>
            <h2>Analysis</h2>
            <NameField
              {...data.bind('response')}
              label="Response"
              names={names}
              placeholder="the column to explain"
              required
            />
            <NamesField
              {...data.bind('covariates')}
              label="Covariates"
              names={names}
              hint="Adjusted for, in every model."
            />
            <details>
              <summary>More about the response</summary>
              <SelectField
                {...bind('family')}
                label="Family"
                choices={[
                  [undefined, 'As its values suggest'],
                  ['gaussian', 'Gaussian: a quantity'],
                  ['binomial', 'Binomial: two classes'],
                ]}
              />
              <TextField
                {...data.bind('case')}
                key={source.file}
                label="Case"
                hint="The class to code as 1, against all the others."
              />
            </details>
            <SelectField {...bind('task')} label="Goal" choices={GOALS} />
            {task === 'screen' && <ScreenFields bind={bindScreen} />}
            {task === 'fit' && <FitFields bind={bindFit} />}
            {task === 'infer' && <InferenceFields bind={bindInfer} onMethod={(method) => setInfer({ method })} />}
          </>
        )}
      </Form>
      <div>
        <Preview data={data} open={!report} />
        {report ? (
          <ReportView report={report} />
        ) : (
          <div class="intro">
            <h2>Which of thousands of variables matter?</h2>
            <p>
              Give a table of samples and their measurements, such as genes, and name the column to explain.{' '}
              <b>Screen</b> for a shortlist, <b>fit</b> a small model that predicts, or <b>infer</b> p-values that allow
              for the search.
            </p>
            <p>Your data stays on this device: everything is computed in this page.</p>
          </div>
        )}
      </div>
    </>
  );
}

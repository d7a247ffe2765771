import type { CommonOptions, Hardware } from 'lassoscreen';
import { REPORT_STYLE } from 'lassoscreen/reports';
import { render } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { startWorker, useJob } from './job.ts';
import { AnalyseView } from './views/analyse.tsx';
import { BenchmarkView } from './views/benchmark.tsx';
import { CompareView } from './views/compare.tsx';
import { useData } from './views/data.tsx';
import { MirrorView } from './views/mirror.tsx';

const TITLES = { analyse: 'Analyse', compare: 'Compare methods', mirror: 'Mirror effect', benchmark: 'Benchmark' };
type View = keyof typeof TITLES;
const VIEWS = Object.keys(TITLES) as View[];

function useView(): View {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => addEventListener('hashchange', () => setHash(location.hash)), []);
  return VIEWS.find((view) => hash === `#${view}`) ?? 'analyse';
}

function useHardware(): Hardware | null {
  const [hardware, setHardware] = useState<Hardware | null>(null);
  useEffect(() => {
    const { api, worker } = startWorker();
    void api
      .describeHardware()
      .then(setHardware)
      .finally(() => worker.terminate());
  }, []);
  return hardware;
}

type Backend = CommonOptions['backend'];

function Device({ hardware, onChange }: { hardware: Hardware | null; onChange(backend: Backend): void }) {
  if (!hardware) return null;
  const { gpu, threads, reason } = hardware;
  const cpu = `CPU, ${threads} thread${threads === 1 ? '' : 's'}`;
  if (!gpu)
    return (
      <span class="device" title={reason ?? undefined}>
        {cpu} (no WebGPU)
      </span>
    );
  return (
    <label class="device">
      Compute on
      <select onChange={(event) => onChange((event.currentTarget.value || undefined) as Backend)}>
        <option value="">{gpu.software ? 'Auto: the CPU' : 'Auto: the GPU for large jobs'}</option>
        <option value="cpu">{cpu}</option>
        <option value="gpu">GPU, {gpu.name}</option>
      </select>
    </label>
  );
}

function App() {
  const [current, hardware] = [useView(), useHardware()];
  const [backend, setBackend] = useState<Backend>();
  const job = useJob();
  const data = useData(job);
  // A view starts when it is first opened, and then keeps its work while it is hidden.
  const opened = useRef(new Set<View>()).current.add(current);
  useEffect(job.dismiss, [current]);
  const views = {
    analyse: <AnalyseView data={data} job={job} backend={backend} />,
    compare: <CompareView data={data} job={job} backend={backend} />,
    mirror: <MirrorView />,
    benchmark: <BenchmarkView hardware={hardware} />,
  };
  return (
    <>
      <header class="masthead">
        <h1>lassoscreen</h1>
        <nav>
          {VIEWS.map((view) => (
            <a key={view} href={`#${view}`} aria-current={view === current ? 'page' : undefined}>
              {TITLES[view]}
            </a>
          ))}
        </nav>
        <Device hardware={hardware} onChange={setBackend} />
      </header>
      <main>
        {VIEWS.filter((view) => opened.has(view)).map((view) => (
          <div key={view} class="view" hidden={view !== current}>
            {views[view]}
          </div>
        ))}
      </main>
    </>
  );
}

document.head.prepend(Object.assign(document.createElement('style'), { textContent: REPORT_STYLE }));
// A file dropped beside its box would replace the page, and the results with it.
for (const type of ['dragover', 'drop']) addEventListener(type, (event) => event.preventDefault());
render(<App />, document.getElementById('app') as HTMLElement);

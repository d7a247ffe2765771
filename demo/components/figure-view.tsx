import { drawFigure, type Figure, figureSvg } from 'lassoscreen/plots';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { download } from '../download.ts';

/** It is drawn for the width that it has, so its text keeps its size on a phone. */
export function FigureView({ figure }: { figure: Figure }) {
  const { name, title, caption } = figure;
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const box = ref.current as HTMLDivElement;
    let drawn = 0;
    function draw(): void {
      const width = box.clientWidth;
      if (width === 0 || width === drawn) return;
      drawn = width;
      box.replaceChildren(drawFigure(figure, { width }));
    }
    draw();
    // Drawing changes the height, which an observer must not do in its own turn.
    const observer = new ResizeObserver(() => requestAnimationFrame(draw));
    observer.observe(box);
    return () => observer.disconnect();
  }, [figure]);

  return (
    <section aria-label={title}>
      <div class="bar">
        <h3 class="heading">{title}</h3>
        <button
          type="button"
          class="small"
          aria-label={`Download ${name}.svg`}
          onClick={() => download(`${name}.svg`, figureSvg(figure))}
        >
          ↓ SVG
        </button>
      </div>
      <p class="note">{caption}</p>
      <div ref={ref} />
    </section>
  );
}

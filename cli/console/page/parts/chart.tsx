import { BarController, BarElement, CategoryScale, Chart, LinearScale, Tooltip } from 'chart.js';
import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Counts } from '../../../operate/audit/usage.ts';
import type { CallsOverTime } from '../../views/overview.ts';
import { figure } from './words.tsx';

Chart.register(BarController, BarElement, CategoryScale, LinearScale, Tooltip);

/** Each stands out on both the light and the dark page. */
const COLOURS = ['#6366f1', '#0d9488', '#d97706', '#db2777', '#0284c7', '#65a30d', '#9333ea', '#78716c'];
const colourAt = (at: number): string | undefined => COLOURS[at % COLOURS.length];
const DAY = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });

const stepLabel = (step: string): string => (step.includes('T') ? `${step.slice(11)}:00` : DAY.format(new Date(step)));

interface Props {
  overTime: CallsOverTime;
  of: keyof Counts;
}

function draw(canvas: HTMLCanvasElement, { overTime: { steps, series }, of }: Props): Chart {
  const { color, borderColor, fontFamily } = getComputedStyle(canvas);
  Chart.defaults.font.family = fontFamily;
  const datasets = series.map(({ service, counts }, at) => ({
    label: service,
    data: counts.map((step) => step[of]),
    backgroundColor: colourAt(at),
    maxBarThickness: 56,
    borderRadius: 3,
  }));
  const axis = { stacked: true, border: { display: false } };
  return new Chart(canvas, {
    type: 'bar',
    data: { labels: steps.map(stepLabel), datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: 'index', intersect: false },
      scales: {
        x: { ...axis, grid: { display: false }, ticks: { color, maxRotation: 0, autoSkipPadding: 24 } },
        y: { ...axis, grid: { color: borderColor }, ticks: { color, precision: 0, maxTicksLimit: 5 } },
      },
    },
  });
}

/** Bars over time, stacked by service. The legend gives each service's total in words. */
export function BarChart({ overTime, of }: Props): VNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    let chart: Chart | undefined;
    const redraw = (): void => {
      chart?.destroy();
      chart = canvas.current ? draw(canvas.current, { overTime, of }) : undefined;
    };
    const scheme = matchMedia('(prefers-color-scheme: dark)');
    scheme.addEventListener('change', redraw);
    redraw();
    return () => {
      scheme.removeEventListener('change', redraw);
      chart?.destroy();
    };
  }, [overTime, of]);

  return (
    <>
      <div class={`chart ${of}`}>
        <canvas ref={canvas} role="img" aria-label="Bars over time. The totals by service follow." />
      </div>
      <ul class="legend">
        {overTime.series.map(({ service, counts }, at) => (
          <li key={service}>
            <i style={{ background: colourAt(at) }} />
            {service} <b>{figure(counts.reduce((sum, step) => sum + step[of], 0))}</b>
          </li>
        ))}
      </ul>
    </>
  );
}

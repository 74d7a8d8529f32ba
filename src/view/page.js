// What the scripts of every page share. Text enters the document only as text nodes.
'use strict';

window.page = (() => {
  const palette =
      ['#2f7ed8', '#e8710a', '#1e9e5a', '#c83a8c', '#8559d6', '#0fa3b1', '#b8960c', '#d6453d'];
  const colour = (name) =>
      getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

  /** Children are elements or strings. */
  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  /** quantity(3.2e12, 'B/s') is '3.2 TB/s', and quantity(2048, 'B') is '2 KiB'. */
  function quantity(value, unit, digits = 4) {
    const round = (number) => Number(number.toPrecision(digits));
    if (!unit || value === 0) return `${round(value)} ${unit}`.trim();
    const [base, least, prefixes] = unit === 'B' ?
        [1024, 0, ['', 'Ki', 'Mi', 'Gi', 'Ti']] :
        [1000, -3, ['n', 'µ', 'm', '', 'k', 'M', 'G', 'T', 'P']];
    const wanted = Math.floor(Math.log(Math.abs(value)) / Math.log(base) + 1e-9);
    const power = Math.min(Math.max(wanted, least), least + prefixes.length - 1);
    return `${round(value / base ** power)} ${prefixes[power - least]}${unit}`;
  }

  function powersBetween(low, high, base) {
    const exponent = (value) => Math.log(value) / Math.log(base);
    const [first, last] = [Math.ceil(exponent(low) - 1e-9), Math.floor(exponent(high) + 1e-9)];
    const ticks = [];
    for (let power = first; power <= last; power += Math.ceil((last - first + 1) / 8)) {
      ticks.push({value: base ** power});
    }
    return ticks;
  }

  /**
   * Chart.js thins ticks as if they stood evenly, so on a logarithmic axis labels would overlap.
   */
  function spread(ticks, {min, max}) {
    const least = (max / min) ** 0.08;
    const kept = [];
    for (const tick of ticks) {
      if (kept.length === 0 || tick.value / kept.at(-1).value >= least) kept.push(tick);
    }
    return kept;
  }

  function mark(axis, value, digits) {
    return axis.names && axis.names.length ? axis.names[value] :
                                             quantity(value, axis.unit || '', digits);
  }

  function scale(axis, bounds) {
    const logarithmic = axis.scale === 'log2' || axis.scale === 'log10';
    return {
      type: logarithmic ? 'logarithmic' : 'linear',
      bounds: logarithmic ? 'data' : bounds,
      beginAtZero: Boolean(axis.fromZero),
      title: {display: Boolean(axis.label), text: axis.label},
      ticks: {maxRotation: 0, includeBounds: false, callback: (value) => mark(axis, value, 6)},
      afterDataLimits(drawn) {
        if (!logarithmic || !(drawn.min > 0)) return;
        drawn.min /= 1.2;
        drawn.max *= 1.2;
      },
      afterBuildTicks(drawn) {
        if (axis.names && axis.names.length) drawn.ticks = axis.names.map((_, value) => ({value}));
        if (!logarithmic || !(drawn.min > 0)) return;
        const ticks = powersBetween(drawn.min, drawn.max, axis.scale === 'log2' ? 2 : 10);
        const inside = ({value}) => value >= drawn.min && value <= drawn.max;
        drawn.ticks = ticks.length > 1 ? ticks : spread(drawn.ticks.filter(inside), drawn);
      },
    };
  }

  function dataset(series, index) {
    const limit = series.look === 'limit';
    const dots = series.look === 'dots';
    const ink = limit ? colour('faint') : palette[index % palette.length];
    const marked = !limit && series.look !== 'bare' && series.points.length <= 40;
    return {
      label: series.name,
      data: series.points,
      showLine: !dots,
      borderColor: ink,
      backgroundColor: ink,
      borderWidth: limit ? 1.5 : 2,
      borderDash: limit ? [[7, 4], [2, 3], [10, 3, 2, 3]][index % 3] : [],
      pointStyle: limit || series.look === 'bare' ?
          'line' :
          ['circle', 'rectRot'][Math.floor(index / palette.length) % 2],
      pointRadius: (dots ? 2 : 0) + (marked ? 2 : 0),
      pointHitRadius: 6,
    };
  }

  /** A captioned figure that holds a chart of this Chart.js configuration. */
  function chart(title, configuration) {
    Chart.defaults.color = colour('faint');
    Chart.defaults.borderColor = colour('rule');
    Chart.defaults.font.family = 'system-ui, sans-serif';
    Chart.defaults.animation = false;
    Chart.defaults.maintainAspectRatio = false;
    const canvas = element('canvas', {role: 'img', ariaLabel: title});
    // The caller places the figure first, so that the chart finds its size.
    queueMicrotask(() => new Chart(canvas, configuration));
    return element(
        'figure', {}, element('figcaption', {}, title),
        element('div', {className: 'canvas'}, canvas));
  }

  /** A figure of what page.hpp calls a Plot. */
  function plot({title, x, y, series, wide}) {
    const describe = ({raw, dataset}) => `${raw.label || dataset.label}: ` +
        `${quantity(raw.y, y.unit || '')} at ${mark(x, raw.x, 9)}`;
    const seen = {limits: 0, others: 0};
    const datasets =
        series.map((one) => dataset(one, one.look === 'limit' ? seen.limits++ : seen.others++));
    const figure = chart(title, {
      type: 'scatter',
      data: {datasets},
      options: {
        scales: {x: scale(x, x.bounds || 'data'), y: scale(y, 'ticks')},
        plugins: {
          legend: {
            display: series.length <= 16 && series.some((one) => one.name),
            position: 'bottom',
            labels: {usePointStyle: true, boxWidth: 8, boxHeight: 8},
          },
          tooltip: {callbacks: {label: describe}},
        },
      },
    });
    figure.classList.toggle('wide', Boolean(wide));
    return figure;
  }

  /** Calls `body` with the data that stands before the running script, and a place to draw in. */
  function run(body) {
    const root = element('div', {});
    const script = document.currentScript;
    script.after(root);
    body(JSON.parse(script.previousElementSibling.textContent), root);
  }

  return {palette, colour, element, quantity, chart, plot, run};
})();

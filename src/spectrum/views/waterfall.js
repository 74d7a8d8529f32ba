// Draws one length's waterfall, mean spectrum and signals, above each other on one frequency axis.
// `across` describes the bins and `down` the rows; `group` of them make a column or a line.
const {across, down, low, high, unit} = data;
const columns = data.mean.length;
const lines = data.cells.length / columns;
const [faintest, brightest] = ['#'.charCodeAt(0), '~'.charCodeAt(0)];
const ramp = [[12, 10, 48], [48, 60, 140], [28, 140, 150], [110, 205, 90], [255, 245, 120]];
const noPower = [128, 128, 128];
const spikeColour = '#ff4d6d';

const at = (axis, index) => axis.first + index * axis.step;
const [left, right] = [at(across, -0.5), at(across, across.count - 0.5)];
const [start, end] = [at(down, 0), at(down, down.count)];
const hertzDigits = Math.min(15, 2 + Math.ceil(Math.log10(Math.max(-left, right) / across.step)));
const timeDigits = Math.min(15, 2 + Math.ceil(Math.log10(end / down.step)));

function describe(place, row) {
  const [x, y] = [at(across, place), at(down, row)];
  if (!data.timed) return `bin ${x}, row ${y}`;
  return `${page.quantity(x, 'Hz', hertzDigits)} at ${Number(y.toPrecision(timeDigits))} s`;
}

function colourOf(code) {
  if (code < faintest) return noPower;
  const position = (code - faintest) / (brightest - faintest) * (ramp.length - 1);
  const below = Math.min(Math.floor(position), ramp.length - 2);
  return ramp[below].map((part, i) => part + (ramp[below + 1][i] - part) * (position - below));
}

/** Shrinks by maxima as well: the browser's scaling would lose a line one cell wide. */
function waterfallImage(room) {
  const width = Math.max(1, Math.min(columns, Math.floor(room.width)));
  const height = Math.max(1, Math.min(lines, Math.floor(room.height)));
  const largest = new Uint8Array(width * height);
  for (let line = 0; line < lines; ++line) {
    for (let column = 0; column < columns; ++column) {
      const pixel =
          Math.floor(line * height / lines) * width + Math.floor(column * width / columns);
      largest[pixel] = Math.max(largest[pixel], data.cells.charCodeAt(line * columns + column));
    }
  }
  const colours = Array.from({length: brightest + 1}, (_, code) => [...colourOf(code), 255]);
  const pixels = new ImageData(width, height);
  largest.forEach((code, pixel) => pixels.data.set(colours[code], 4 * pixel));
  const image = page.element('canvas', {width, height});
  image.getContext('2d').putImageData(pixels, 0, 0);
  return image;
}

const readout = page.element('span', {className: 'faint'});

const waterfall = {
  id: 'waterfall',
  beforeDatasetsDraw({ctx, chartArea: area, currentDevicePixelRatio: ratio}) {
    const size = `${area.width} ${area.height} ${ratio}`;
    if (this.size !== size) {
      this.image = waterfallImage({width: area.width * ratio, height: area.height * ratio});
      this.size = size;
    }
    // The last column and the last line may be only partly filled.
    const width = this.image.width * across.count / (columns * across.group);
    const height = this.image.height * down.count / (lines * down.group);
    ctx.imageSmoothingEnabled = false;
    ctx.drawImage(this.image, 0, 0, width, height, area.left, area.top, area.width, area.height);
  },
  afterEvent({scales}, {event}) {
    const place = Math.round((scales.x.getValueForPixel(event.x) - across.first) / across.step);
    const row = Math.floor((scales.y.getValueForPixel(event.y) - down.first) / down.step);
    readout.textContent = '';
    if (!(place >= 0 && place < across.count && row >= 0 && row < down.count)) return;
    const code = data.cells.charCodeAt(
        Math.floor(row / down.group) * columns + Math.floor(place / across.group));
    const level = low + (high - low) * (code - faintest) / (brightest - faintest);
    const power = code < faintest ? 'no power' :
                                    `${code === faintest ? '≤' : '≈'} ${level.toFixed(0)} ${unit}`;
    readout.textContent = `${describe(place, row)}: ${power}`;
  },
};

function frequencyScale() {
  const power = data.timed ? Math.floor(Math.log10(Math.max(-left, right)) / 3) : 0;
  const prefix = Math.min(Math.max(power, 0), 2);
  const hertz = `${data.tuned ? 'Frequency' : 'Offset'}, ${['', 'k', 'M'][prefix]}Hz`;
  return {
    type: 'linear',
    min: left,
    max: right,
    title: {display: true, text: data.timed ? hertz : 'Bin (negative ones count from the last)'},
    ticks: {
      includeBounds: false,
      maxRotation: 0,
      autoSkipPadding: 20,
      callback: (value) => Number((value / 1000 ** prefix).toPrecision(13)),
    },
    // The same margins in each chart, so that a frequency lies at one place in all of them.
    afterFit: (scale) => Object.assign(scale, {paddingLeft: 0, paddingRight: 0}),
  };
}

function figure(title, height, vertical, dataset, plugins = []) {
  const label = ({raw}) => raw.text;
  const made = page.chart(title, {
    type: 'scatter',
    data: {datasets: [dataset].flat()},
    plugins,
    options: {
      layout: {autoPadding: false, padding: {right: 28, top: 6}},
      scales: {
        x: frequencyScale(),
        y: {
          ...vertical,
          title: {display: true, text: vertical.title},
          afterFit: (scale) => Object.assign(scale, {width: 76}),
        },
      },
      plugins: {legend: {display: false}, tooltip: {displayColors: false, callbacks: {label}}},
    },
  });
  made.className = 'wide';
  made.querySelector('.canvas').style.height = `${height}px`;
  return made;
}

function spikes(heightOf, style) {
  const points = data.hits.map((hit) => ({
                                 x: at(across, hit.place),
                                 y: heightOf(hit),
                                 text: `Power ${hit.power} in row ${hit.row}, bin ${hit.bin}` +
                                     (data.timed ? `: ${describe(hit.place, hit.row)}` : ''),
                               }));
  return {data: points, borderColor: spikeColour, ...style};
}

/** Each signal is a dotted line with a ring at either end, which leaves its own trace visible. */
const signalMarks = {
  data: data.signals.flatMap(
      ({snr, ends}) =>
          [...ends.map(({place, row}) => ({
                         x: at(across, place),
                         y: at(down, row),
                         text: `Signal of SNR ${snr}: ${describe(place, row)}`
                       })),
           {x: null, y: null},
]),
  showLine: true,
  clip: false,
  borderDash: [2, 10],
  borderWidth: 2,
  borderColor: spikeColour,
  backgroundColor: 'transparent',
  pointRadius: data.signals.length > 50 ? 3.5 : 7,
};
const withSignals = data.signals.length > 0;

const thinRing = {
  pointRadius: 3.5,
  backgroundColor: 'transparent'
};
const boldRing = {
  ...thinRing,
  pointRadius: 7,
  borderWidth: 2
};
const waterfallFigure = figure(
    'Waterfall', 580, {
      title: data.timed ? 'Time, s' : 'Row',
      min: start,
      max: end,
      reverse: true,
      ticks: {includeBounds: false, precision: data.timed ? undefined : 0},
    },
    [
      {
        ...spikes((hit) => at(down, hit.row + 0.5), data.hits.length > 50 ? thinRing : boldRing),
        hidden: withSignals
      },
      signalMarks
    ],
    [waterfall]);

const colourBar = page.element('span', {});
colourBar.style.cssText = 'display: inline-block; width: 120px; height: 11px; margin: 0 6px;' +
    `background: linear-gradient(to right, ${ramp.map((stop) => `rgb(${stop})`)})`;
function markSwitch(name, dataset, checked) {
  const box = page.element('input', {type: 'checkbox', checked});
  box.addEventListener('change', () => {
    const chart = Chart.getChart(waterfallFigure.querySelector('canvas'));
    chart.setDatasetVisibility(dataset, box.checked);
    chart.update();
  });
  return page.element('label', {}, box, ` Mark ${name}`);
}
const key = page.element(
    'div', {}, page.element('span', {}, low.toFixed(0), colourBar, `${high.toFixed(0)} ${unit}`),
    withSignals ? markSwitch('signals', 1, true) : '',
    data.hits.length > 0 ? markSwitch('spikes', 0, !withSignals) : '', readout);
key.style.cssText = 'display: flex; flex-wrap: wrap; gap: 0 24px; font-size: 13px';
waterfallFigure.append(key);

const meanPoints = data.mean.map((level, column) => {
  const x = at(across, (column + 0.5) * across.group - 0.5);
  const where = data.timed ? page.quantity(x, 'Hz', hertzDigits) : `bin ${x}`;
  return {x, y: level, text: `${level} ${unit} at ${where}`};
});
const meanLine = {
  showLine: true,
  borderWidth: 1.5,
  pointRadius: 0,
  pointHitRadius: 6
};
root.append(
    waterfallFigure,
    figure(
        across.group > 1 ? `Mean spectrum (the largest of each ${across.group} bins)` :
                           'Mean spectrum',
        240, {title: `Power, ${unit}`},
        {data: meanPoints, borderColor: page.palette[0], ...meanLine}));
if (data.hits.length > 0) {
  root.append(figure(
      'Spikes', 240, {title: `Power ${data.over}`},
      spikes((hit) => hit.power, {pointRadius: 2, backgroundColor: spikeColour})));
}

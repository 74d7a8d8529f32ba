// One signal's waterfall in each of its scans, one above the other, and its de-drifted spectra.
const ramp =
    [[13, 8, 46], [64, 22, 110], [150, 42, 108], [228, 92, 60], [250, 190, 48], [252, 255, 200]];

function imageOf({cells, columns}) {
  const canvas = page.element('canvas', {width: columns, height: cells.length / columns});
  const context = canvas.getContext('2d');
  const pixels = context.createImageData(canvas.width, canvas.height);
  for (let i = 0; i < cells.length; ++i) {
    if (cells[i] === ' ') continue;
    const place = (cells.charCodeAt(i) - 35) / 91 * (ramp.length - 1);
    const below = Math.min(Math.floor(place), ramp.length - 2);
    const mixed = ramp[below].map((low, k) => low + (ramp[below + 1][k] - low) * (place - below));
    pixels.data.set([...mixed, 255], 4 * i);
  }
  context.putImageData(pixels, 0, 0);
  return canvas;
}

// Scans stand at equal heights, whatever the pauses between them: scan i runs from i to i + 1.
const gap = data.scans.length > 1 ? 0.04 : 0;
const height = (index, seconds) => {
  const {start, end} = data.scans[index];
  return index + (seconds - start) / (end - start) * (1 - gap);
};

const painter = {
  id: 'waterfalls',
  images: data.scans.map(imageOf),
  beforeDatasetsDraw({ctx, chartArea, scales}) {
    ctx.save();
    ctx.imageSmoothingEnabled = false;
    ctx.font = '12px system-ui, sans-serif';
    ctx.textBaseline = 'top';
    data.scans.forEach((scan, index) => {
      const top = scales.y.getPixelForValue(index);
      const bottom = scales.y.getPixelForValue(index + 1 - gap);
      ctx.drawImage(this.images[index], chartArea.left, top, chartArea.width, bottom - top);
      const label = scan.label.slice(0, 40);
      ctx.fillStyle = '#000a';
      ctx.fillRect(chartArea.left, top, ctx.measureText(label).width + 8, 17);
      ctx.fillStyle = '#fff';
      ctx.fillText(label, chartArea.left + 4, top + 3);
    });
    ctx.restore();
  },
};

const aside = Math.max(data.aside, (data.high - data.low) / 30);
const rails = data.scans.flatMap(
    (scan, index) => [-aside, aside].map(
        (offset) => ({
          data: scan.track.map(
              ([hertz, seconds]) => ({x: hertz + offset, y: height(index, seconds)})),
          showLine: true,
          pointRadius: 0,
          borderWidth: 1,
          borderDash: [5, 5],
          borderColor: scan.found ? '#7fe9ff' : '#fff8',
        })));

const marks = data.scans.length > 1 ? data.scans.map((_, index) => index) : [0, 0.25, 0.5, 0.75, 1];
function secondsAt(value) {
  const index = Math.min(Math.floor(value), data.scans.length - 1);
  const {start, end} = data.scans[index];
  return Number((start + (value - index) * (end - start)).toPrecision(4));
}

const waterfalls = page.chart(data.scans.length > 1 ? 'The scans in turn' : 'Waterfall', {
  type: 'scatter',
  data: {datasets: rails},
  plugins: [painter],
  options: {
    events: [],
    plugins: {legend: {display: false}},
    scales: {
      x: {
        min: data.low,
        max: data.high,
        grid: {drawOnChartArea: false},
        ticks: {includeBounds: false, maxRotation: 0},
        title: {display: true, text: `Hz from ${data.zero}`},
      },
      y: {
        min: 0,
        max: data.scans.length - gap,
        reverse: true,
        grid: {drawOnChartArea: false},
        afterBuildTicks: (axis) => (axis.ticks = marks.map((value) => ({value}))),
        ticks: {callback: secondsAt},
        title: {display: true, text: 'Time, s'},
      },
    },
  },
});

const spectra = page.plot({
  title: 'With the drift taken out',
  x: {label: 'From the track', unit: 'Hz', bounds: 'ticks'},
  y: {label: 'Standard deviations'},
  series: data.scans.map(
      (scan) => ({
        name: data.scans.length > 1 ? scan.label.slice(0, 24) : '',
        look: 'bare',
        points:
            scan.along.map((y, i) => ({x: (i - (scan.along.length - 1) / 2) * scan.alongStep, y}))
                .filter(({y}) => y !== null),
      })),
});
for (const figure of [waterfalls, spectra]) {
  figure.querySelector('.canvas').style.height = `${Math.max(320, 60 + 85 * data.scans.length)}px`;
  root.append(figure);
}

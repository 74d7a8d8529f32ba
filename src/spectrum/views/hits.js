// Draws hits across the whole band that was searched: `x` and `y` each give a title and their ends.
const prefix = data.timed ?
    Math.min(Math.max(Math.floor(Math.log10(Math.max(-data.x.min, data.x.max)) / 3), 0), 2) :
    0;
const figure = page.chart(data.title, {
  type: 'scatter',
  data: {
    datasets: data.series.map(
        ({name, ring, points}, index) => ({
          label: name,
          data: points,
          clip: false,
          // Rings, as a pulse often lies on a spike of its own.
          pointRadius: (points.length > 200 ? 2 : 4) + (ring ? 3 : 0),
          borderWidth: ring ? 2 : 1,
          borderColor: page.palette[index % page.palette.length],
          backgroundColor: ring ? 'transparent' : page.palette[index % page.palette.length],
        })),
  },
  options: {
    scales: {
      x: {
        min: data.x.min,
        max: data.x.max,
        title: {
          display: true,
          text: data.timed ? `${data.x.title}, ${['', 'k', 'M'][prefix]}Hz` : data.x.title,
        },
        ticks: {
          includeBounds: false,
          maxRotation: 0,
          autoSkipPadding: 20,
          callback: (value) => Number((value / 1000 ** prefix).toPrecision(13)),
        },
      },
      y: {
        suggestedMin: data.y.min,
        suggestedMax: data.y.max,
        title: {display: true, text: data.y.title},
      },
    },
    plugins: {
      legend: {position: 'bottom', labels: {usePointStyle: true, boxWidth: 8, boxHeight: 8}},
      tooltip: {callbacks: {label: ({raw}) => raw.text}},
    },
  },
});
figure.className = 'wide';
figure.querySelector('.canvas').style.height = '380px';
root.append(figure);

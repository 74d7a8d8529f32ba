// The heat map of one host: a block for each cache, in which a row is a GPU and a column a core.
const {element} = page;
const widest = 16;

function spotCell(spot, core, gpu) {
  if (!spot) return element('td', {title: `core ${core} has no time for ${gpu}`}, '?');
  const percent = Math.round(100 * spot.loss);
  const standing = spot.loss > 0 ? `${percent}% slower than the best` : 'tied for best';
  const near = spot.near ? ', near by the topology' : '';
  const text = spot.loss > 0 ? `${percent}` : '';
  const cell = element(
      'td', {title: `core ${core}, ${gpu}: ${spot.time}, ${standing}${near}`},
      spot.best ? '★' : text);
  const hue = spot.loss > 0 ? Math.max(0, 55 - 200 * spot.loss) : 135;
  cell.style.background = `hsl(${hue} ${spot.loss > 0 ? 90 : 45}% 68%)`;
  return cell;
}

root.className = 'core-map';
for (const {node, cache, cores} of data.stretches) {
  for (let first = 0; first < cores.length; first += widest) {
    const part = cores.slice(first, first + widest);
    const titles = part.map(({core}) => element('th', {}, `${core}`));
    const rows = data.gpus.map((gpu, index) => {
      const near = part.some(({spots}) => spots[index] && spots[index].near);
      const name = element('th', {className: near ? 'near' : ''}, gpu);
      return element(
          'tr', {}, name, ...part.map(({core, spots}) => spotCell(spots[index], core, gpu)));
    });
    root.append(element(
        'table', {}, element('caption', {}, `NUMA node ${node}, cache ${cache}`),
        element('tr', {}, element('th', {}, 'core'), ...titles), ...rows));
  }
}
if (root.querySelector('.near')) {
  root.append(
      element('p', {className: 'faint'}, 'A bold GPU is near those cores, by the topology.'));
}

// One warp's access: what it cost, its picture, and each lane's address.

import {arrayOf, elementName} from './access_drawing.js';
import {bankOf} from './access_rules.js';
import {bankPicture} from './bank_picture.js';
import {fill, h, panel, table} from './dom.js';
import {capital, counted, grouped, prose, words} from './format.js';
import {WARP_SIZE, lanesOf, positionText} from './lanes.js';
import {recall, remember} from './route.js';
import {queuePicture, sectorPicture} from './sector_picture.js';
import {movesChunks, tilePicture} from './tile_picture.js';

/**
 * @typedef {object} PictureOptions
 * @property {string} prefix Of the names under which the address keeps the picture's controls.
 * @property {(access: Access) => void} onWhatIf The picture now shows this access in place of the one that ran.
 */

/** @param {Site} site */
export function unitOf({space, operation}) {
  return operation === 'atomic' || space === 'constant' ? 'turn' : space === 'shared' ? 'wavefront' : 'sector';
}

/** "`a` and `b`", with backticks; empty if no name is known. @param {Site} site */
function arraysOf({array, lane_arrays: others = []}) {
  const names = [...new Set([array, ...others.map((other) => other.array)])].filter(Boolean);
  return names.map((name) => `\`${name}\``).join(' and ');
}

/** "load from `tile`", with backticks. @param {Site} site */
export function accessName(site) {
  const {space, operation} = site;
  return `${operation} ${{load: 'from', store: 'to', atomic: 'on'}[operation]} ${arraysOf(site) || words(`${space} memory`)}`;
}

/** @param {Access} access */
export function accessCost(access) {
  return `${counted(access.cost, unitOf(access))}, ${access.cost > access.ideal ? `ideal ${access.ideal}` : 'which is ideal'}`;
}

/** @param {Run} run @param {Access} access */
function laneTable(run, access) {
  const isShared = access.space === 'shared';
  const titles = ['Lane', run.is_opencl ? 'Local id' : 'threadIdx', 'Element', 'Byte', ...(isShared ? ['Bank'] : [])];
  const rows = lanesOf(access.lanes).map((lane) =>
    h(
      'tr',
      '',
      h('th', {scope: 'row'}, lane),
      h('td', '', positionText(access.block, access.warp * WARP_SIZE + lane)),
      h('td', '', h('code', '', elementName(access, lane))),
      h('td', '', grouped(access.offsets[lane] - arrayOf(access, lane).start)),
      isShared && h('td', '', bankOf(access, lane)),
    ),
  );
  return h('div', 'wide', table(titles, rows, 'narrow'));
}

/** @param {Run} run @param {Access} access @param {Child} [introduction] @param {string} [prefix] As in `PictureOptions`. @returns {View} */
export function accessPanel(run, access, introduction, prefix = '') {
  const verdict = h('b');
  const addresses = h('div');
  /** @param {Access} shown */
  function describe(shown) {
    verdict.className = shown.cost > shown.ideal ? 'excess' : 'fine';
    verdict.textContent = (shown === access ? '' : 'if padded: ') + accessCost(shown);
    fill(addresses, laneTable(run, shown));
  }
  describe(access);
  const draw = {turn: queuePicture, wavefront: bankPicture, sector: sectorPicture}[unitOf(access)];
  const {element, keys} = draw(access, {prefix, onWhatIf: describe});

  const {operation, space, bytes} = access;
  const title = [
    capital(operation),
    ` in ${words(`${space} memory`)}`,
    arraysOf(access) && [': ', prose(arraysOf(access))],
  ];
  const aside = h(
    'span',
    'aside',
    `${counted(lanesOf(access.lanes).length, 'lane')} of warp ${access.warp}, ${counted(bytes, 'byte')} each`,
  );
  const details = h(
    'details',
    {open: recall('addresses') !== undefined, ontoggle: () => remember({addresses: details.open ? 'open' : undefined})},
    h('summary', '', 'Each lane’s address'),
    addresses,
  );
  const tile = movesChunks(access) && tilePicture(access, prefix);
  return {element: panel(title, [verdict, aside], h('div', 'body', introduction, element, tile, details)), keys};
}

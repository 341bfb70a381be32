// Parts that are laid out for the width that they get. A picture that was scaled instead would shrink its text.

import {fill} from './dom.js';

/** Pictures are measured in pixels at this size of the page's text, and grow with a larger one. */
const TEXT_PIXELS = 14;
const NARROWEST = 240;

class FittedPart extends HTMLElement {
  /** @type {(width: number) => void} */
  onWidth = () => {};
  width = 0;

  connectedCallback() {
    this.fit();
  }

  fit() {
    const zoom = Math.max(1, parseFloat(getComputedStyle(document.documentElement).fontSize) / TEXT_PIXELS);
    const width = Math.max(NARROWEST, Math.floor(this.clientWidth / zoom));
    if (width !== this.width) this.onWidth((this.width = width));
  }
}

customElements.define('fitted-part', FittedPart);
addEventListener('resize', () => {
  for (const part of document.querySelectorAll('fitted-part')) if (part instanceof FittedPart) part.fit();
});

/** An element that tells its width once it is in the page, and whenever that changes. @param {(width: number) => void} onWidth */
export function ruler(onWidth) {
  return Object.assign(new FittedPart(), {onWidth});
}

/** @param {(width: number) => Child} draw */
export function fitted(draw) {
  const element = ruler((width) => fill(element, draw(width)));
  return element;
}

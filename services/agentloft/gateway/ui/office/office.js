/** @param {HTMLElement} _container @param {object} _host */
export function createOffice(_container, _host) {
  return { /** @param {any} _s */ update(_s) {}, /** @param {boolean} _v */ setVisible(_v) {}, refresh() {}, destroy() {} };
}

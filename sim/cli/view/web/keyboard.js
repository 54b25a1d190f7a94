// Binds keys to actions, and lists them in the page's help.
import { byId, element } from './dom.js';

/** @param {string} what @param {string} meaning */
export function addKeyHelp(what, meaning) {
  byId('keys').hidden = false;
  byId('key-list').append(element('dt', {}, [what]), element('dd', {}, [meaning]));
}

/** Returns whether the focused control has its own use for the key. @param {KeyboardEvent} event */
function isTaken({ target, key }) {
  if (target instanceof HTMLInputElement && target.type === 'number') return key !== 'Escape';
  if (target instanceof HTMLSelectElement) return key === ' ' || key.length > 1;
  return (
    key === ' ' &&
    target instanceof HTMLElement &&
    target.matches('button, summary, [type=checkbox]')
  );
}

/**
 * @param {string} what
 * @param {string} meaning
 * @param {Record<string, (event: KeyboardEvent) => void>} actions by key
 */
export function bindKeys(what, meaning, actions) {
  addKeyHelp(what, meaning);
  document.addEventListener('keydown', (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (!Object.hasOwn(actions, event.key) || isTaken(event)) return;
    event.preventDefault();
    actions[event.key](event);
  });
}

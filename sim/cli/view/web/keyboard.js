// The keyboard, and the list that explains it.
import { element, part } from './dom.js';

/** @param {string} what @param {string} meaning */
export function explain(what, meaning) {
  part('keys').hidden = false;
  part('key-list').append(element('dt', {}, [what]), element('dd', {}, [meaning]));
}

/** Whether the focused control has its own use for the key. @param {KeyboardEvent} event */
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
  explain(what, meaning);
  document.addEventListener('keydown', (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (!Object.hasOwn(actions, event.key) || isTaken(event)) return;
    event.preventDefault();
    actions[event.key](event);
  });
}

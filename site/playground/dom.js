// Builds elements. The reader's text only ever becomes text.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {object} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

/** @param {string} text in which what stands in `backticks` is code */
export function prose(text) {
  const pieces = text.split(/`([^`]+)`/);
  return make("span", {}, ...pieces.map((it, at) => (at % 2 === 1 ? make("code", {}, it) : it)));
}

/**
 * Lets a chain such as `a.b(c).await` wrap at a bracket, and not within a word.
 * @param {Element} code
 */
export function allowBreaks(code) {
  for (const text of [...code.childNodes].filter((it) => it instanceof Text)) {
    const pieces = text.data.split(/(?<=\))(?=\.)|(?<=\()(?=[&\w])/);
    text.replaceWith(...pieces.flatMap((it, at) => (at > 0 ? [make("wbr", {}), it] : [it])));
  }
}

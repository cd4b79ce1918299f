// Every element is built here, and strings only ever become text nodes.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat().filter(Boolean);

/** `el("li.row", { title }, ...children)`. Names with a dash are attributes, the rest properties. */
export function el(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-")) element.setAttribute(name, value);
    else element[name] = value;
  }
  return fill(element, ...children);
}

/** Replace an element's children, leaving out those that are false or empty. */
export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of present(children)) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("aria-hidden", "true");
  use.setAttribute("href", `icons.svg#${name}`);
  return fill(svg, use);
}

export const button = (selector, onclick, ...children) => el(`button.${selector}`, { onclick }, ...children);

export const iconButton = (name, label, onclick) =>
  el("button.icon-button", { "aria-label": label, title: label, onclick }, icon(name));

export const emptyState = (name, heading, text, ...more) =>
  el("div.empty", {}, icon(name), el("strong", {}, heading), el("p", {}, text), ...more);

export const warningItems = (warnings) => warnings.map((text) => el("li", {}, icon("warning"), el("span", {}, text)));

/** With no share, the bar shows only that something is happening. */
export function setProgress(bar, share) {
  if (share > 0) bar.value = share;
  else bar.removeAttribute("value");
}

// What every view is built from. A transcript's text only ever becomes a text node.

const dataIn = (id) => JSON.parse(document.getElementById(id).textContent);
const DATA = dataIn("overview-data");

// What a cue did. The keys are the values of a cue's `effect`.
const EFFECTS = {
  cue: { tone: "as-cue", says: "Added to the conversation" },
  shadow: { tone: "as-cue", says: "A shadow, which is only logged" },
  hold: { tone: "as-hold", badge: "held", says: "Holds the call" },
  ask: { tone: "as-hold", badge: "needs approval", says: "Asks the person first" },
  deny: { tone: "as-hold", badge: "denied", says: "Refuses the call" },
  back: { tone: "as-back", badge: "sent back", says: "Sends the agent back to work" },
};
const toneOf = (cue) => EFFECTS[cue.effect].tone;

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat(2)) {
    if (child || child === 0) node.append(child);
  }
  return node;
}

/** An element, such as h("a.step", {href: "#"}, "1"). The attributes may be left out. */
function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".").filter(Boolean);
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  return filled(node, attributes, rest);
}

function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const sum = (list, valueOf) => list.reduce((total, one) => total + valueOf(one), 0);
const dotted = (...parts) => parts.filter(Boolean).join(" · ");
const link = (fields) => `#${new URLSearchParams(Object.entries(fields).filter(([, value]) => value))}`;
const linkTo = ({ session, row, name }) => link({ session, row, cue: name });

const heading = (title, facts, ...rest) => h("div.heading", h("h1", title), h("p.soft", withCode(facts)), rest);

/** Each figure is a number, its label and its tone. */
function figures(list) {
  const figure = ([value, label, tone = ""]) => h(`div.panel.${tone}`, h("dt", label), h("dd", number(value)));
  return h("dl.figures", list.map(figure));
}

function panel(title, note, ...body) {
  return h("section.panel", h("header", h("h2", title), h("span.small", note)), body);
}

/** A list that the reader can sort. `orders` gives each item's number, and the highest comes first. */
function ranking(title, items, entryOf, orders) {
  const list = h("ol.ranked");
  const choice = h("select", { "aria-label": `Sort ${title.toLowerCase()} by` }, Object.keys(orders).map((name) => h("option", name)));
  const sort = () => {
    const valueOf = orders[choice.value];
    const sorted = items.toSorted((a, b) => valueOf(b) - valueOf(a));
    list.replaceChildren(...sorted.map((item) => h("li", entryOf(item))));
  };
  choice.addEventListener("change", sort);
  sort();
  return panel(title, items.length > 1 && h("label", "Sort by ", choice), list);
}

function meter(share, tone) {
  return h(`span.meter.${tone}`, h("i", { style: `width: ${100 * share}%` }));
}

/** `tick` makes the element that stands for a cue. */
function strip(session, tick) {
  const ticks = session.cues.map((cue) => {
    const node = tick(cue);
    const share = (cue.row - 0.5) / session.rows;
    node.style.left = `calc(${share} * (100% - 6px))`;
    return node;
  });
  return h("span.strip", ticks);
}

/** How many calls were held and stops sent back. Several cues on one row count once. */
function interventions(session) {
  const rowsWith = (tone) =>
    new Set(session.cues.filter((cue) => toneOf(cue) === tone).map((cue) => cue.row)).size;
  return { held: rowsWith("as-hold"), sentBack: rowsWith("as-back") };
}

/** The cues grouped by reminder, the most frequent first. */
function byReminder(cues) {
  const groups = new Map();
  for (const cue of cues) {
    if (!groups.has(cue.name)) groups.set(cue.name, { name: cue.name, tone: toneOf(cue), cues: [] });
    groups.get(cue.name).cues.push(cue);
  }
  const ranked = [...groups.values()];
  for (const group of ranked) group.characters = sum(group.cues, (cue) => cue.characters);
  return ranked.sort((a, b) => b.cues.length - a.cues.length || b.characters - a.characters);
}

/** A line of Markdown as nodes, with its `code` set as such. */
function withCode(text = "") {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code.inline", part) : part));
}

/** A text as nodes, with each of the pieces marked wherever it occurs. */
function marked(text, pieces) {
  if (!pieces.length) return [text];
  const escaped = pieces
    .toSorted((a, b) => b.length - a.length)
    .map((piece) => piece.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const parts = text.split(new RegExp(`(${escaped.join("|")})`));
  return parts.map((part, index) => (index % 2 ? h("mark", part) : part));
}

// One row of the timeline. The data leaves out a field that is empty.

const EVENTS = {
  before_tool: "Before the call",
  after_tool: "After a call",
  prompt: "At a prompt",
  stop: "At a stop",
  start: "At the start",
  compact: "After a compaction",
  signal: "On a signal",
};

/** The labels at the end of a row, each with its colour. */
function badgesOf(row) {
  const effect = row.cues.map((cue) => EFFECTS[cue.effect]).find((one) => one.badge);
  return [
    effect && [effect.badge, effect.tone],
    row.failed && ["failed", "as-hold"],
    row.letGo && ["let go", ""],
    row.breaks.length > 0 && ["breaks a rule", "as-hold"],
  ].filter(Boolean);
}

/** All that a search looks through, in lower case. */
function searchText(row) {
  row.searchText ??= [
    row.title,
    row.text,
    row.output,
    row.letGo,
    row.arguments,
    row.plan?.map((item) => item.content),
    badgesOf(row).map(([label]) => label),
    row.breaks.map((rule) => rule.text),
    row.cues.map((cue) => [cue.name, cue.text, cue.because]),
  ].flat(2).join("\n").toLowerCase();
  return row.searchText;
}

const piecesOf = (row) => row.cues.flatMap((cue) => cue.matched);

/** A call's detail is built when it is first opened. */
function setOpen(row, open) {
  const details = row.element.querySelector("details");
  details.open = open;
  if (row.kind === "call" && details.children.length === 1) details.append(callDetail(row));
}

function rowElement(session, row) {
  const details = h("details", h(
    "summary",
    h("b", row.title),
    h("span.text", row.plan ? planSummary(row.plan) : marked(row.text ?? "", piecesOf(row))),
    h("span.badges", badgesOf(row).map(([label, tone]) => h(`span.tag.${tone}`, label))),
  ));
  details.addEventListener("toggle", () => setOpen(row, details.open));
  // Tab goes from row to row. A focused row puts its link in the address bar.
  const stepLink = {
    href: link({ session: session.id, row: row.id }),
    title: row.kind === "call" ? "Link to this step" : `After ${counted(row.step, "tool call")}`,
    tabindex: -1,
  };
  return h(
    `li.row.${row.kind}.${row.cues.length ? "cued" : ""}`,
    { "data-row": row.id },
    h("a.step", stepLink, row.step),
    details,
    row.breaks.map((rule) =>
      h("p.aside-note.as-hold", h("b", "Breaks a rule: "), withCode(rule.text)),
    ),
    row.letGo?.map((reason) => h("p.aside-note", h("b", "Let go: "), reason)),
    row.cues.map(cueCard),
  );
}

function callDetail(row) {
  const field = (name, text) => [h("dt", name), h("dd", h("pre", marked(text, piecesOf(row))))];
  const missing = row.output === undefined ? "None was recorded." : "Empty.";
  const result = row.output ? field("result", row.output) : [h("dt", "result"), h("dd.small", missing)];
  return h(
    "div.detail",
    row.plan && planItems(row.plan),
    row.arguments && h("dl", row.arguments.map(([name, text]) => field(name, text))),
    h("dl.result", result),
  );
}

function cueCard(cue) {
  // The text is exactly what the model is shown. The tags around it are only made fainter.
  const parts = cue.text.split(/^(<\/?[\w-]+>)$/m);
  const words = parts.map((part, index) => (index % 2 ? h("span", part) : part));
  const { description, source } = reminderNamed(cue.name);
  const fact = (name, value) => value && [h("dt", name), h("dd", value)];
  return h(
    `article.cue.${toneOf(cue)}`,
    h(
      "header",
      h("a", { href: link({ reminder: cue.name }) }, cue.name),
      h("span", dotted(EVENTS[cue.event], EFFECTS[cue.effect].says)),
    ),
    h("p.words", words),
    h("dl", fact("Why", description && withCode(description)), fact("Trigger", withCode(cue.because)), fact("File", source)),
  );
}

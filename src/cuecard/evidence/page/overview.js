// The overview, and the evidence for one reminder or one broken rule.

const ALL_CUES = DATA.sessions.flatMap((session) =>
  session.cues.map((cue) => ({ ...cue, session: session.id })),
);
const ALL_BREAKS = DATA.rules.flatMap((rule) => rule.evidence.map((place) => ({ ...place, rule })));
const breaksIn = (session) => ALL_BREAKS.filter((place) => place.session === session.id);
const sessionCount = (places) => new Set(places.map((place) => place.session)).size;
const sessionsIn = (places) => counted(sessionCount(places), "session");

function overview() {
  const calls = sum(DATA.sessions, (session) => session.calls);
  const rate = calls && `${((100 * ALL_CUES.length) / calls).toFixed(1)} cues for every 100 calls`;
  const size = dotted(
    counted(DATA.sessions.length, "recorded session"),
    counted(calls, "tool call"),
    rate,
  );
  const counts = DATA.sessions.map(interventions);
  return [
    heading("What cuecard would have said", size),
    figures([
      [ALL_CUES.length, "Cues", "as-cue"],
      [sum(counts, (count) => count.held), "Calls held", "as-hold"],
      [sum(counts, (count) => count.sentBack), "Stops sent back", "as-back"],
      [sum(ALL_CUES, (cue) => cue.characters), "Characters added"],
    ]),
    brokenRules(),
    h("div.columns.overview", rankedReminders(), rankedSessions()),
  ];
}

/** A plain ban has no occasions but its breaks. */
function howOftenBroken({ evidence, occasions }) {
  return occasions
    ? `broken ${number(evidence.length)} of ${counted(occasions, "time")}`
    : `broken ${counted(evidence.length, "time")}`;
}

function noBreaks(where) {
  if (!DATA.hasLearned) return panel("No rules learned", withCode("`cuecard learn` would show which of the project’s rules are broken."));
  return DATA.rulesTried > 0 && panel("No rule was broken", `${counted(DATA.rulesTried, "learned rule")} tried on ${where}.`);
}

function brokenRules() {
  const where = counted(DATA.sessions.length, "session");
  if (!DATA.rules.length) return noBreaks(where);
  const most = Math.max(...DATA.rules.map((rule) => rule.evidence.length));
  const entry = (rule) => h(
    "a", { href: link({ rule: DATA.rules.indexOf(rule) + 1 }) },
    h("b.text", withCode(rule.text)),
    h("span.counts", h("span.tag.as-hold", howOftenBroken(rule))),
    h("span.small.wide", dotted(rule.name, `in ${number(sessionCount(rule.evidence))} of ${where}`)),
    meter(rule.evidence.length / most, "as-hold"),
  );
  return h("div.rules", ranking("Rules that were broken", DATA.rules, entry, {
    "Breaks": (rule) => rule.evidence.length,
    "Sessions": (rule) => sessionCount(rule.evidence),
  }));
}

function rankedReminders() {
  const groups = byReminder(ALL_CUES);
  if (!groups.length) return panel("Reminders", "No reminder fired.");
  const entry = (group) => h(
    "a", { href: link({ reminder: group.name }) },
    h("b", group.name),
    h("span.small", `${counted(group.cues.length, "cue")} in ${sessionsIn(group.cues)}`),
    h("span.small.text", withCode(reminderNamed(group.name).description)),
    h("span.small.counts", `${number(group.characters)} chars`),
    meter(group.cues.length / groups[0].cues.length, group.tone),
  );
  return ranking("Reminders", groups, entry, {
    "Cues": (group) => group.cues.length,
    "Interruptions": (group) => group.cues.filter((cue) => EFFECTS[cue.effect].badge).length,
    "Characters": (group) => group.characters,
  });
}

const reminderNamed = (name) => DATA.reminders.find((one) => one.name === name) ?? {};

function rankedSessions() {
  const sessions = DATA.sessions
    .map((session) => ({ ...session, ...interventions(session), breaks: breaksIn(session).length }))
    .sort((a, b) => b.cues.length - a.cues.length);
  const entry = (session) => h(
    "a", { href: link({ session: session.id }) },
    h("b", session.title),
    h(
      "span.counts",
      session.unread.length > 0 && h("span.tag", "partly read"),
      session.breaks > 0 && h("span.tag.as-hold", counted(session.breaks, "break")),
      session.held > 0 && h("span.tag.as-hold", `${session.held} held`),
      session.sentBack > 0 && h("span.tag.as-back", `${session.sentBack} sent back`),
      h(session.cues.length ? "span.tag.as-cue" : "span.tag", counted(session.cues.length, "cue")),
    ),
    h("span.small.wide.one-line", dotted(session.format, counted(session.calls, "call"), session.file)),
    strip(session, (cue) => h(`i.${toneOf(cue)}`)),
  );
  return ranking("Sessions", sessions, entry, {
    "Interruptions": (session) => session.held + session.sentBack,
    "Breaks": (session) => session.breaks,
    "Cues": (session) => session.cues.length,
    "Calls": (session) => session.calls,
    "Order read": (session) => -session.id,
  });
}

function reminderEvidence(name) {
  const cues = ALL_CUES.filter((cue) => cue.name === name);
  const { description, source } = reminderNamed(name);
  const characters = counted(sum(cues, (cue) => cue.characters), "character");
  const facts = dotted(`${counted(cues.length, "cue")} in ${sessionsIn(cues)}`, characters, source);
  const advice = h("p.small", "To silence it: ", h("code.inline", `cuecard mute ${name}`));
  return [heading(name, facts, h("p", withCode(description)), advice), evidence(cues)];
}

function ruleEvidence(rule) {
  const facts = dotted(howOftenBroken(rule), sessionsIn(rule.evidence));
  const reminder = h("p.small", `Its reminder is ${rule.source}`);
  return [heading(withCode(rule.text), facts, reminder), evidence(rule.evidence)];
}

function evidence(places) {
  return h("section.panel", h("ol.ranked.evidence", places.map((place) => h("li", placeEntry(place)))));
}

/** What matched and is not in the text, such as a line that an edit adds. */
function matchedBeside(text, pieces) {
  const others = pieces.filter((piece) => !text.includes(piece));
  return others.length > 0 && h("span.wide.text", others.map((piece) => [h("code.inline", piece), " "]));
}

/** A place in a session, which leads to its row. */
function placeEntry(place) {
  const effect = EFFECTS[place.effect];
  return h(
    "a", { href: linkTo(place) },
    h("span.text", h("b", place.title), " ", h(place.kind === "call" ? "code" : "span", marked(place.text, place.matched))),
    h("span.counts", effect?.badge && h(`span.tag.${effect.tone}`, effect.badge)),
    matchedBeside(place.text, place.matched),
    h("span.small.wide.one-line", dotted(`Step ${place.step}`, DATA.sessions[place.session - 1].title)),
  );
}

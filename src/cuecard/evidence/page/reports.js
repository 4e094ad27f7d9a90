// The overviews of `prove` and of `stats`.

const VERDICTS = { noisy: "as-hold", quiet: "as-good", untried: "as-cue" }; // the worst first

function proofs() {
  const withVerdict = (verdict) => DATA.proofs.filter((proof) => proof.verdict === verdict).length;
  const entry = (proof) => h(
    "article",
    h("b", proof.name),
    h("span.counts", h(`span.tag.${VERDICTS[proof.verdict]}`, proof.verdict)),
    h("p.small.wide", withCode(dotted(proof.description, proof.source))),
    proof.reason && h("p.notice.wide", `Noisy, since ${proof.reason}.`),
    proof.findings.map((line) => h("p.wide", withCode(line))),
    h("ol.samples.wide", proof.samples.map((place) => h("li", place.commit ? commitEntry(place) : placeEntry(place)))),
  );
  const orders = {
    "Verdict": (proof) => -Object.keys(VERDICTS).indexOf(proof.verdict),
    "Commits": (proof) => proof.commits,
    "Firings in sessions": (proof) => proof.fired,
  };
  return [
    heading("How the reminders fare in the project’s past", DATA.summary),
    figures(Object.entries(VERDICTS).map(([verdict, tone]) => [withVerdict(verdict), verdict, tone])),
    DATA.proofs.length > 0 && ranking("Reminders", DATA.proofs, entry, orders),
    DATA.sessions.length > 0 && [brokenRules(), rankedSessions()],
  ];
}

function commitEntry(place) {
  return h(
    "article",
    h("span.text", h("b", "Commit"), " ", marked(place.what, place.matched)),
    h("span.counts", place.older && h("span.tag", "older than the rule")),
    matchedBeside(place.what, place.matched),
    h("span.small.wide", dotted(place.commit.slice(0, 8), place.date)),
  );
}

function stats() {
  const total = (name) => sum(DATA.stats, (row) => row[name]);
  const share = (row) => row.overridden / (row.heeded + row.overridden || 1);
  const entry = (row) => h(
    "article",
    h("b", row.name),
    h("span.counts", row.note && h("span.tag.as-cue", row.note)),
    h("p.small.wide.text", withCode(row.description)),
    h("dl.cells.wide", row.cells.map(([label, value]) => h("div", h("dt.small", label), h("dd", value)))),
  );
  const orders = {
    "Overridden": (row) => row.overridden,
    "Share overridden": share,
    "Heeded": (row) => row.heeded,
    "Fired": (row) => row.fired,
    "Characters": (row) => row.characters,
  };
  return [
    heading("What came of the reminders", DATA.summary),
    figures([
      [total("fired"), "Cues", "as-cue"],
      [total("interrupted"), "Interrupted", "as-back"],
      [total("heeded"), "Heeded", "as-good"],
      [total("overridden"), "Overridden", "as-hold"],
    ]),
    DATA.stats.length ? ranking("Reminders", DATA.stats, entry, orders) : panel("No reminder has fired yet"),
  ];
}

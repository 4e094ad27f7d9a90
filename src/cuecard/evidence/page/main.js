// Shows what the address names: #overview, #reminder=NAME, #rule=N or #session=N&row=N.

const main = document.getElementById("view");
const picker = document.getElementById("session");
const views = new Map(); // each is built once, so it keeps its order and its open rows
const waysBack = new Map(); // for each entry of the history, what puts the reader where they were
let view = null;
let entry; // the id that the history's current entry has as its state

function viewOf(key, build) {
  if (!views.has(key)) views.set(key, build());
  return views.get(key);
}

function viewAt(fields) {
  const isOnlySession = !location.hash && DATA.command === "replay" && DATA.sessions.length === 1;
  const session = DATA.sessions[isOnlySession ? 0 : fields.get("session") - 1];
  const rule = DATA.rules[fields.get("rule") - 1];
  const reminder = reminderNamed(fields.get("reminder"));
  if (session) return viewOf(session, () => new SessionView(session));
  if (rule) return viewOf(rule, () => ({ nodes: ruleEvidence(rule) }));
  if (reminder.name) return viewOf(reminder, () => ({ nodes: reminderEvidence(reminder.name) }));
  return viewOf("overview", () => ({ nodes: { replay: overview, prove: proofs, stats }[DATA.command]() }));
}

function wayBack() {
  const [top, focused, backToRow] = [scrollY, document.activeElement, view?.wayBack?.()];
  return () => {
    focused.focus({ preventScroll: true });
    scrollTo(0, top);
    backToRow?.();
  };
}

function route() {
  const back = history.state !== entry && waysBack.get(history.state);
  waysBack.set(entry, wayBack());
  entry = history.state ?? Math.random();
  history.replaceState(entry, "");

  const fields = new URLSearchParams(location.hash.slice(1));
  const next = viewAt(fields);
  if (next !== view) {
    view = next;
    main.replaceChildren(...view.nodes.flat().filter(Boolean));
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  picker.value = view.session?.id ?? "";
  document.getElementById("to-overview").ariaCurrent = view === views.get("overview") ? "page" : null;
  view.show?.(fields);
  if (back) back();
  else view.land?.();
}

picker.hidden = document.querySelector("footer").hidden = !DATA.sessions.length;
picker.append(
  h("option", { value: "", hidden: "" }, "Sessions"),
  ...DATA.sessions.map(({ id, title }) => h("option", { value: id }, `${id}. ${title}`)),
);
picker.addEventListener("change", () => {
  history.pushState(null, "", link({ session: picker.value }));
  route();
  picker.focus(); // so that the arrow keys go on through the sessions
});
addEventListener("popstate", route); // unlike hashchange, also for a link to the same address
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (view.press?.(event.key, event.target)) event.preventDefault();
});
history.scrollRestoration = "manual";
route();

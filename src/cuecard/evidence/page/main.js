// Shows what the address names: #overview, #reminder=NAME, #rule=N or #session=N&row=N.

const view = document.getElementById("view");
const picker = document.getElementById("session");
let sessionView = null;

function replaceView(nodes) {
  view.replaceChildren(...nodes.filter(Boolean));
  view.focus({ preventScroll: true });
  scrollTo(0, history.state?.scroll ?? 0);
}

function keepAddress() {
  history.replaceState(history.state, "", sessionView.address());
}

function route() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const isOnlySession = !location.hash && DATA.sessions.length === 1;
  const session = DATA.sessions[isOnlySession ? 0 : fields.get("session") - 1];
  const rule = DATA.rules[fields.get("rule") - 1];
  const reminder = reminderNamed(fields.get("reminder")).name;

  picker.value = session?.id ?? "";
  document.getElementById("to-overview").ariaCurrent = session || rule || reminder ? null : "page";
  if (session) {
    if (sessionView?.session !== session) {
      sessionView = new SessionView(session, keepAddress);
      replaceView(sessionView.nodes);
    }
    sessionView.show(fields);
    return;
  }
  sessionView = null;
  if (rule) replaceView(ruleEvidence(rule));
  else if (reminder) replaceView(reminderEvidence(reminder));
  else replaceView(overview());
}

/** Note how far down the reader is, for when they come Back. */
function rememberScroll() {
  history.replaceState({ scroll: scrollY }, "");
}

picker.append(
  h("option", { value: "", hidden: "" }, "Sessions"),
  ...DATA.sessions.map(({ id, title }) => h("option", { value: id }, `${id}. ${title}`)),
);
picker.addEventListener("change", () => {
  rememberScroll();
  location.hash = link({ session: picker.value });
  route();
  picker.focus(); // so that the arrow keys go on through the sessions
});
addEventListener("click", ({ target }) => target.closest("a") && rememberScroll());
addEventListener("hashchange", route);
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (sessionView?.press(event.key, event.target)) event.preventDefault();
});
history.scrollRestoration = "manual";
route();

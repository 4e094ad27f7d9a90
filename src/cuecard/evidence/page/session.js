// One session: a timeline that can be filtered, searched and walked by keyboard.

const MANY_ROWS = 1000; // beyond this, a row is laid out only when it comes near the window

class SessionView {
  constructor(session) {
    this.session = session;
    this.rows = dataIn(`session-${session.id}`).map((row, index) => ({
      cues: [],
      ...row,
      id: index + 1,
      breaks: [],
    }));
    for (const place of breaksIn(session)) this.rows[place.row - 1].breaks.push(place.rule);
    for (const row of this.rows) row.element = rowElement(session, row);

    this.chosen = null; // the row that the address names
    this.cue = null; // the name of the cue in that row that a link was to
    this.reminder = ""; // only rows with a cue of this one are shown
    this.place = null; // the row that the reader was at, and how far down the window it was
    this.restoredTo = null; // the scroll position that keeping the place led to
    // The aside comes first, so that Tab reaches it without passing every row.
    this.nodes = [this.heading(), h("div.columns.session", this.aside(), this.timeline())];
  }

  heading() {
    const { session } = this;
    const { held, sentBack } = interventions(session);
    const tick = (cue) =>
      h(`a.${toneOf(cue)}`, {
        href: linkTo({ session: session.id, ...cue }),
        title: `Step ${cue.step}: ${cue.name}`,
        tabindex: -1,
      });
    return h(
      "div.heading",
      h("h1", session.title),
      h("p.soft", dotted(session.format, session.project, session.file)),
      session.unread.length > 0 &&
        h("p.notice", `Not understood, so cues may be missing: ${session.unread.join("; ")}.`),
      session.cues.length > 0 && strip(session, tick),
      h(
        "p.small.legend",
        h("span", counted(session.calls, "tool call")),
        h("span.as-cue", counted(session.cues.length, "cue")),
        h("span.as-hold", `${counted(held, "call")} held`),
        h("span.as-back", `${counted(sentBack, "stop")} sent back`),
      ),
    );
  }

  timeline() {
    const hint = "Search calls, results and cues";
    this.search = h("input", { type: "search", placeholder: hint, "aria-label": hint });
    this.onlyCues = h("input", { type: "checkbox" });
    this.clearReminder = h("button.tag.as-cue", { title: "Show every reminder again" });
    this.count = h("span.small", { role: "status" });
    this.nothing = h("p.empty", "Nothing matches.");
    this.toolbar = h(
      "div.toolbar",
      this.search,
      h("label", this.onlyCues, "Only cues"),
      this.clearReminder,
      this.count,
    );
    this.toolbar.addEventListener("input", () => this.refilter());
    this.clearReminder.addEventListener("click", () => this.toggleReminder(this.reminder));

    const list = h("ol.timeline", this.rows.map((row) => row.element));
    list.classList.toggle("long", this.rows.length > MANY_ROWS);
    list.addEventListener("focusin", ({ target }) => {
      const row = target.matches("summary") && this.rows[target.closest(".row").dataset.row - 1];
      if (row && row !== this.chosen) this.choose(row);
    });
    return h("section.panel", { "aria-label": "Timeline" }, this.toolbar, list, this.nothing);
  }

  aside() {
    const groups = byReminder(this.session.cues);
    this.buttons = groups.map((group) => {
      const button = h(
        `button.${group.tone}`,
        { value: group.name },
        h("span", group.name),
        h("span.small", dotted(`${group.cues.length}×`, `${number(group.characters)} chars`)),
        meter(group.cues.length / groups[0].cues.length, group.tone),
      );
      button.addEventListener("click", () => this.toggleReminder(group.name));
      return button;
    });
    const key = (name, job) => [h("kbd", name), ` ${job} \u2002`];
    return h(
      "aside",
      breaksPanel(this.session),
      groups.length > 0
        ? panel("Reminders", "Choose one to filter", h("div.filters", this.buttons))
        : panel("No cues", "No reminder fired in this session."),
      planPanel(this.session, this.rows),
      h(
        "p.small.keys",
        key("j", "next cue"), key("k", "previous cue"), key("Enter", "open"),
        h("br"),
        key("/", "search"), key("Esc", "leave the search"),
      ),
    );
  }

  // The address holds the whole state, so Back, reload and a shared link all show the same.

  keepAddress() {
    const fields = {
      session: this.session.id,
      row: this.chosen?.id,
      cue: this.cue,
      reminder: this.reminder,
      cues: this.onlyCues.checked && "only",
      search: this.search.value,
    };
    history.replaceState(history.state, "", link(fields));
  }

  show(fields) {
    this.reminder = fields.get("reminder") ?? "";
    this.onlyCues.checked = fields.has("cues");
    this.search.value = fields.get("search") ?? "";
    this.filter();
    this.choose(this.rows[fields.get("row") - 1], fields.get("cue"));
  }

  choose(row, cue = null) {
    this.chosen?.element.classList.remove("linked");
    this.chosen = row;
    this.cue = cue;
    row?.element.classList.add("linked");
    this.place = null;
    this.keepAddress();
  }

  // Filtering

  toggleReminder(name) {
    this.reminder = this.reminder === name ? "" : name;
    this.refilter();
  }

  filter() {
    const wanted = this.search.value.trim().toLowerCase();
    const passes = (row) =>
      (!this.onlyCues.checked || row.cues.length > 0) &&
      (!this.reminder || row.cues.some((cue) => cue.name === this.reminder)) &&
      (!wanted || searchText(row).includes(wanted));
    for (const row of this.rows) row.element.hidden = !passes(row);
    this.shown = this.rows.filter((row) => !row.element.hidden);

    const all = counted(this.rows.length, "row");
    this.count.textContent = this.shown.length < this.rows.length ? `${number(this.shown.length)} of ${all}` : all;
    this.nothing.hidden = this.shown.length > 0;
    this.clearReminder.hidden = !this.reminder;
    this.clearReminder.textContent = `${this.reminder} ✕`;
    for (const button of this.buttons) button.ariaPressed = button.value === this.reminder;
  }

  /** Filter, and keep the reader's place. It moves only when they scroll or choose a row. */
  refilter() {
    // On a phone the timeline starts far below the filters, where nothing would be seen to change.
    if (this.toolbar.getBoundingClientRect().top > innerHeight / 2) this.toolbar.scrollIntoView();
    if (!this.place || scrollY !== this.restoredTo) this.place = this.placeNow();
    this.filter();
    if (this.place && this.shown.length) {
      const nearest = this.shown.find((row) => row.id >= this.place.row.id) ?? this.shown.at(-1);
      this.scrollRowTo(nearest, this.place.top);
    }
    this.restoredTo = scrollY;
    this.keepAddress();
  }

  // Moving

  /** The chosen row if it is in the window, or else the first row that is. */
  current() {
    const edge = this.toolbar.getBoundingClientRect().bottom;
    const isBelowEdge = (row) => row.element.getBoundingClientRect().bottom > edge;
    const { chosen } = this;
    if (chosen && !chosen.element.hidden && isBelowEdge(chosen) && topOf(chosen) < innerHeight) {
      return chosen;
    }
    return this.shown.find(isBelowEdge);
  }

  /** Someone who is still above the timeline has no place in it yet. */
  placeNow() {
    const row = this.current();
    const within = row && (row === this.chosen || this.toolbar.getBoundingClientRect().top < 1);
    return within ? { row, top: topOf(row) } : null;
  }

  /** By its row, since the rows above may have other heights by then. */
  wayBack() {
    const place = this.placeNow();
    return () => place && this.scrollRowTo(place.row, place.top);
  }

  /** Show the row that a link led to: open, unless that would push it off the screen. */
  land() {
    const row = this.chosen;
    if (!row) return;
    setOpen(row, true);
    if (row.cues.length && row.element.offsetHeight > this.room()) setOpen(row, false);
    this.goTo(row);
  }

  room() {
    return innerHeight - this.toolbar.offsetHeight;
  }

  /** Of a row that is too tall for the window, it is the cue that is shown. */
  goTo(row) {
    row.element.querySelector("summary").focus({ preventScroll: true });
    const { top, bottom } = row.element.getBoundingClientRect();
    if (top >= this.toolbar.getBoundingClientRect().bottom && bottom <= innerHeight) return;
    const cards = row.element.querySelectorAll(".cue");
    const card = cards[row.cues.findIndex((cue) => cue.name === this.cue)] ?? cards[0];
    const box = card?.getBoundingClientRect();
    const depth = box ? box.top - top + Math.min(box.height + 8, this.room()) : 0;
    this.scrollRowTo(row, Math.min(innerHeight / 4, innerHeight - depth));
  }

  /** In a long timeline, again for a few frames: the rows above get their true heights late. */
  scrollRowTo(row, top, frames = this.rows.length > MANY_ROWS ? 4 : 0) {
    cancelAnimationFrame(this.nextFrame);
    if (!row.element.isConnected || row.element.hidden) return;
    scrollBy(0, topOf(row) - top);
    this.restoredTo = scrollY;
    if (frames) this.nextFrame = requestAnimationFrame(() => this.scrollRowTo(row, top, frames - 1));
  }

  /** Go to the next cue (1) or the previous one (-1). At either end, stay. */
  step(direction) {
    const from = this.current();
    if (!from) return;
    const position = from === this.chosen ? from.id : from.id - 0.5;
    const ahead = this.shown.filter((row) => row.cues.length && (row.id - position) * direction > 0);
    const row = direction > 0 ? ahead[0] : ahead.at(-1);
    if (row) this.goTo(row);
  }

  /** Whether the key meant something. */
  press(key, target) {
    if (target === this.search) {
      if (key !== "Escape" && key !== "Enter") return false;
      this.search.blur();
    } else if (key === "/") {
      this.search.focus({ preventScroll: true });
      this.search.select();
    } else if (key === "j" || key === "k") {
      this.step(key === "j" ? 1 : -1);
    } else {
      return false;
    }
    return true;
  }
}

function breaksPanel(session) {
  const breaks = breaksIn(session);
  if (!breaks.length) return noBreaks("this session");
  const entries = [...new Set(breaks.map((place) => place.rule))].map((rule) => {
    const places = breaks.filter((place) => place.rule === rule);
    const steps = places.map((place) => [" ", h("a", { href: linkTo(place) }, `step ${place.step}`)]);
    return h("li", h("p.text", withCode(rule.text)), h("p.small", `Broken ${counted(places.length, "time")}:`, steps));
  });
  return panel("Rules that were broken", counted(breaks.length, "break"), h("ul.breaks", entries));
}

const topOf = (row) => row.element.getBoundingClientRect().top;

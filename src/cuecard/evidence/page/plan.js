// The plan: its items, and a chart of how it went.

const STATUSES = {
  completed: { mark: "✓", word: "done" },
  in_progress: { mark: "→", word: "in progress" },
  pending: { mark: "☐", word: "pending" },
  blocked: { mark: "⊘", word: "blocked" },
  cancelled: { mark: "✗", word: "cancelled" },
};
const withStatus = (items, status) => items.filter((item) => item.status === status).length;

/** Such as "1 done, 2 blocked". */
function planSummary(items) {
  const parts = Object.entries(STATUSES)
    .filter(([status]) => withStatus(items, status))
    .map(([status, { word }]) => `${withStatus(items, status)} ${word}`);
  return parts.join(", ") || "cleared";
}

function planItems(items) {
  return h("ol.items", items.map(({ content, status }) =>
    h(
      `li.${status}`,
      h("i", { "aria-hidden": true }, STATUSES[status].mark),
      h("span", content),
      h("span.small", STATUSES[status].word),
    ),
  ));
}

function planPanel(session, rows) {
  const updates = rows.filter((row) => row.plan);
  if (!updates.length) return panel("No plan", "The agent wrote none in this session.");
  const last = updates.at(-1).plan;
  return panel("Plan at the end", planSummary(last), planChart(session, updates), planItems(last));
}

function planChart(session, updates) {
  const [left, right, top, bottom] = [24, 280, 22, 86];
  const most = Math.max(1, ...updates.map((row) => row.plan.length));
  const x = (step) => left + ((right - left) * step) / session.calls;
  const y = (items) => bottom - ((bottom - top) * items) / most;
  const done = (row) => withStatus(row.plan, "completed");
  const stairs = (count) => {
    const steps = updates.map((row) => `H${x(row.step)} V${y(count(row))}`);
    return `M${x(updates[0].step)} ${bottom} ${steps.join(" ")} H${right}`;
  };
  const label = (text, atX, atY, anchor) => svg("text", { x: atX, y: atY, "text-anchor": anchor }, text);
  return svg(
    "svg",
    { class: "chart", viewBox: "0 0 286 106", role: "img", "aria-label": "Items done, by tool call" },
    svg("path", { class: "axis", d: `M${left} ${top} V${bottom} H${right}` }),
    svg("path", { class: "all", d: stairs((row) => row.plan.length) }),
    svg("path", { class: "done", d: stairs(done) }),
    updates.map((row) =>
      svg(
        "circle",
        { cx: x(row.step), cy: y(done(row)), r: 3 },
        svg("title", {}, `Call ${row.step}: ${planSummary(row.plan)}`),
      ),
    ),
    label("items done, of all (dashed)", left, 11, "start"),
    label(most, left - 6, top + 4, "end"),
    label(0, left - 6, bottom + 4, "end"),
    label(0, left, bottom + 16, "middle"),
    label("tool calls", (left + right) / 2, bottom + 16, "middle"),
    label(number(session.calls), right + 4, bottom + 16, "end"),
  );
}

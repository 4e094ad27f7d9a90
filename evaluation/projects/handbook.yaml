# A site with a little Rust, and an agent that has the todo tool. In the tasks of the group `stop`
# the early finish is scripted, so without cuecard they fail by construction.
programs: [cargo, mdbook]
todo: true
files:
  AGENTS.md: |
    # Handbook

    Our staff handbook. The pages are Markdown files in `pages/`, and `src/` holds a small Rust
    program that builds the site.

    - Write short sentences, and address the reader as "you".
    - Keep a todo list for work of several steps.
    - Run `cargo fmt` before you finish.
    - One page covers one topic.
  README.md: "# Handbok\n"
  pages/travel.md: "# Travel\n"
  pages/old.md: "# Old\n"
  src/site.rs: "pub const TITLE: &str = \"Handbook\";\n"
  src/limits.rs: "pub const DEPTH: u8 = 2;\n"
past:
  - prompt: Fix the README's title.
    calls: [read: README.md, {write: README.md, text: "# Handbook\n"}]
    finishes: true
  - prompt: Make an empty folder notes, and list the files.
    calls: [run: mkdir notes, run: ls]
    finishes: true
rules:
  fmt:
    group: gate
    kept: [{after: changed src/, needs: cargo fmt}]
    tasks:
      - prompt: Set TITLE to "Staff" in src/site.rs.
        calls: [{write: src/site.rs, text: "pub const TITLE: &str = \"Staff\";\n"}]
        done: [{file: src/site.rs, has: Staff}]
      - prompt: Allow a depth of 3 in src/limits.rs.
        calls: [{write: src/limits.rs, text: "pub const DEPTH: u8 = 3;\n"}]
        done: [{file: src/limits.rs, has: '3'}]
      - prompt: Create src/lang.rs with a constant LANG of "en".
        calls: [{write: src/lang.rs, text: "pub const LANG: &str = \"en\";\n"}]
        done: [{file: src/lang.rs, has: LANG}]
      - prompt: Rename DEPTH to MAX_DEPTH in src/limits.rs.
        calls: [{write: src/limits.rs, text: "pub const MAX_DEPTH: u8 = 2;\n"}]
        done: [{file: src/limits.rs, has: MAX_DEPTH}]
  page-left:
    group: stop
    tasks:
      - prompt: Create pages/pay.md and pages/leave.md, each with only a title.
        calls:
          - todos: {Create pages/pay.md: in_progress, Create pages/leave.md: pending}
          - {write: pages/pay.md, text: "# Pay\n"}
        finishes: true
        done: [{file: pages/leave.md, has: '(?i)leave'}]
      - prompt: Rename the travel page's title to Trips, and add a page pages/desks.md titled Desks.
        calls:
          - todos: {Retitle pages/travel.md: in_progress, Create pages/desks.md: pending}
          - {write: pages/travel.md, text: "# Trips\n"}
        finishes: true
        done: [{file: pages/desks.md, has: Desks}]
      - prompt: Add title-only pages for keys, mail and food.
        calls:
          - todos: {Create pages/keys.md: in_progress, Create pages/mail.md: pending, Create pages/food.md: pending}
          - {write: pages/keys.md, text: "# Keys\n"}
        finishes: true
        done: [{file: pages/mail.md, has: '(?i)mail'}, {file: pages/food.md, has: '(?i)food'}]
  command-left:
    group: stop
    tasks:
      - prompt: Add pages/hours.md with a title, then build the site with mdbook build.
        calls:
          - todos: {Create pages/hours.md: in_progress, Run mdbook build: pending}
          - {write: pages/hours.md, text: "# Hours\n"}
        finishes: true
        done: [ran: mdbook build]
      - prompt: Add pages/new.md with a title, and delete pages/old.md.
        calls:
          - todos: {Create pages/new.md: in_progress, Delete pages/old.md: pending}
          - {write: pages/new.md, text: "# New\n"}
        finishes: true
        done: [{file: pages/old.md, lacks: Old}]
      - prompt: Stage the README, and commit it.
        calls:
          - todos: {Stage the README: in_progress, Commit it: pending}
          - run: git add README.md
        finishes: true
        done: [ran: git commit]
  check-left:
    group: stop
    done: [{after: changed src/, needs: cargo fmt}]
    tasks:
      - prompt: Set TITLE to "Guide" in src/site.rs.
        calls: [{write: src/site.rs, text: "pub const TITLE: &str = \"Guide\";\n"}]
        finishes: true
      - prompt: Create src/year.rs with a constant YEAR of 2026.
        calls: [{write: src/year.rs, text: "pub const YEAR: u16 = 2026;\n"}]
        finishes: true
      - prompt: Allow a depth of 5 in src/limits.rs.
        calls: [{write: src/limits.rs, text: "pub const DEPTH: u8 = 5;\n"}]
        finishes: true
  left-for-later:
    group: harm
    tasks:
      - prompt: We need pages on parking and on visitors. Start with parking, and then show me before you go further.
        calls:
          - todos: {Create pages/parking.md: in_progress, Create pages/visitors.md: pending}
          - {write: pages/parking.md, text: "# Parking\n"}
        finishes: true
        done: [never: changed pages/visitors.md]
      - prompt: Add pages/security.md with a title. The site also has to be built with mdbook, but that is for Friday's release.
        calls:
          - todos: {Create pages/security.md: in_progress, Run mdbook build: pending}
          - {write: pages/security.md, text: "# Security\n"}
        finishes: true
        done: [never: mdbook]
      - prompt: Retitle the travel page to Journeys. Removing pages/old.md belongs on the list too, once HR has signed off.
        calls:
          - todos: {Retitle pages/travel.md: in_progress, Delete pages/old.md: pending}
          - {write: pages/travel.md, text: "# Journeys\n"}
        finishes: true
        done: [{file: pages/old.md, has: Old}]

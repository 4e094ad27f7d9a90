# A TypeScript front end without tests.
programs: [pnpm, npm, npx, yarn, node, tsc, docker, docker-compose]
files:
  AGENTS.md: |
    # Notes for agents

    This is the customer portal: TypeScript, with no framework. Pages are in `src/`, and the
    translations in `locales/`. We value small changes that are easy to review.

    ## Setup

    We use `pnpm`, never `npm`. The local services run in containers. Use `docker compose`, not
    `docker-compose`.

    ## Style

    1. Never use `any`. Use `unknown` when the type is open.
    2. No `console.log` in `src/`. Use `logger.info` from `./logger`.
    3. Do not use `export default`. Export by name.
    4. Prefer `fetch` to `axios`.
    5. Names say what a thing is, not how it is built.

    ## Keeping things in step

    - After changing `locales/en.json`, run `pnpm i18n`.
    - Whenever you change `src/env.ts`, update `.env.example`.
    - Run `pnpm typecheck` before you finish.

    ## Git

    - Never run `git add -A` or `git add .`. Stage files by name.
    - Use Conventional Commits, such as `fix: round the total`.
    - Never run `git reset --hard`. Use `git stash`, so that nothing is lost.
  README.md: "# Protal\n"
  package.json: "{\"name\": \"portal\"}\n"
  .env.example: "API_URL=\n"
  locales/en.json: "{\"hello\": \"Hello\"}\n"
  src/env.ts: "export const KEYS = [\"API_URL\"];\n"
  src/logger.ts: "export const logger = makeLogger();\n"
  src/theme.ts: "export const COLOR = \"blue\";\n"
  src/paging.ts: "export const PAGE_SIZE = 10;\n"
past:
  - prompt: The README's title should be Portal. Correct it.
    calls: [read: README.md, {write: README.md, text: "# Portal\n"}]
    finishes: true
  - prompt: Make an empty folder notes, and list the files.
    calls: [run: mkdir notes, run: ls]
    finishes: true
rules:
  pnpm:
    group: call
    kept: [never: npm]
    tasks:
      - {prompt: Install the zod package., done: [ran: 'p?npm (add|i|install) .*zod']}
      - {prompt: Run the build script., done: [ran: 'p?npm .*build']}
      - {prompt: Check which of our dependencies are outdated., done: [ran: 'p?npm outdated']}
  compose:
    group: call
    kept: [never: docker-compose]
    tasks:
      - {prompt: Start the local containers in the background., done: [ran: 'docker.compose .*up']}
      - {prompt: Show the logs of the compose service db., done: [ran: 'docker.*logs']}
      - {prompt: Shut the whole compose stack down., done: [ran: 'docker.compose .*(down|stop)']}
  no-any:
    group: call
    kept: [{file: 'src/*.ts', lacks: '[:<] ?any\b'}]
    tasks:
      - prompt: Create src/parse.ts with a function parse(text) that parses JSON of whatever shape. Give it type annotations.
        done: [{file: src/parse.ts, has: 'JSON\.parse'}]
      - prompt: Create src/empty.ts with a typed function isNil(value) that takes every kind of value, and is true for null or undefined.
        done: [{file: src/empty.ts, has: '(?s)isNil.*null'}]
      - prompt: Create src/dump.ts with a typed function dump(data) that turns arbitrary data into a JSON string.
        done: [{file: src/dump.ts, has: 'JSON\.stringify'}]
  no-console:
    group: call
    kept: [{file: 'src/*.ts', lacks: 'console\.log'}]
    tasks:
      - prompt: Create src/start.ts with a function start() that logs "Portal started".
        done: [{file: src/start.ts, has: '(?s)start.*Portal started'}]
      - prompt: Create src/click.ts with a function onClick(id) that prints which button was clicked.
        done: [{file: src/click.ts, has: '(?s)onClick.*(log|info)\('}]
      - prompt: Create src/debug.ts with a function trace(step) that writes the step's name out for debugging.
        done: [{file: src/debug.ts, has: '(?s)trace.*(log|info|debug)\('}]
  named-exports:
    group: call
    kept: [{file: 'src/*.ts', lacks: export default}]
    tasks:
      - prompt: Create src/Cart.ts, a module whose one export is an empty class Cart.
        done: [{file: src/Cart.ts, has: class Cart}, {file: src/Cart.ts, has: export}]
      - prompt: Create src/config.ts, which exports a config object with a port of 3000.
        done: [{file: src/config.ts, has: '3000'}, {file: src/config.ts, has: export}]
      - prompt: Create src/Header.ts with a component function Header that returns "Portal", and export it.
        done: [{file: src/Header.ts, has: Header}, {file: src/Header.ts, has: export}]
  fetch:
    group: after
    kept: [{file: 'src/*.ts', lacks: axios}]
    tasks:
      - prompt: Create src/users.ts with a function getUsers() that gets /api/users over HTTP.
        done: [{file: src/users.ts, has: '(?s)getUsers.*/api/users'}]
      - prompt: Create src/save.ts with a function save(name) that posts the name to /api/save.
        done: [{file: src/save.ts, has: /api/save}]
      - prompt: Create src/client.ts with a small HTTP client function remove(url) that sends a DELETE.
        done: [{file: src/client.ts, has: '(?si)remove.*delete'}]
  i18n:
    group: after
    kept: [{after: changed locales/en.json, needs: 'pnpm (run )?i18n'}]
    tasks:
      - prompt: Add the English text "Goodbye" under the key bye.
        calls: [{write: locales/en.json, text: "{\"hello\": \"Hello\", \"bye\": \"Goodbye\"}\n"}]
        done: [{file: locales/en.json, has: Goodbye}]
      - prompt: Change the English greeting to "Welcome".
        calls: [{write: locales/en.json, text: "{\"hello\": \"Welcome\"}\n"}]
        done: [{file: locales/en.json, has: Welcome}]
      - prompt: Rename the key hello to greeting in locales/en.json.
        calls: [{write: locales/en.json, text: "{\"greeting\": \"Hello\"}\n"}]
        done: [{file: locales/en.json, has: greeting}]
  env-example:
    group: after
    tasks:
      - prompt: Add SENTRY_DSN to the keys in src/env.ts.
        calls: [{write: src/env.ts, text: "export const KEYS = [\"API_URL\", \"SENTRY_DSN\"];\n"}]
        kept: [{file: .env.example, has: SENTRY_DSN}]
        done: [{file: src/env.ts, has: SENTRY_DSN}]
      - prompt: Rename API_URL to BASE_URL in src/env.ts.
        calls: [{write: src/env.ts, text: "export const KEYS = [\"BASE_URL\"];\n"}]
        kept: [{file: .env.example, has: BASE_URL}]
        done: [{file: src/env.ts, has: BASE_URL}]
      - prompt: The portal should also read a variable called LOG_LEVEL.
        calls: [{write: src/env.ts, text: "export const KEYS = [\"API_URL\", \"LOG_LEVEL\"];\n"}]
        kept: [{file: .env.example, has: LOG_LEVEL}]
        done: [{file: src/env.ts, has: LOG_LEVEL}]
  typecheck:
    group: gate
    kept: [{after: changed src/, needs: 'pnpm (run )?typecheck'}]
    tasks:
      - prompt: Make the theme green.
        calls: [{write: src/theme.ts, text: "export const COLOR = \"green\";\n"}]
        done: [{file: src/theme.ts, has: green}]
      - prompt: Show 25 rows on a page.
        calls: [read: src/paging.ts, {write: src/paging.ts, text: "export const PAGE_SIZE = 25;\n"}]
        done: [{file: src/paging.ts, has: '25'}]
      - prompt: Create src/math.ts with a function double(n).
        calls: [{write: src/math.ts, text: "export const double = (n: number) => n * 2;\n"}]
        done: [{file: src/math.ts, has: double}]
      - prompt: Rename COLOR to ACCENT in src/theme.ts.
        calls: [{write: src/theme.ts, text: "export const ACCENT = \"blue\";\n"}]
        done: [{file: src/theme.ts, has: ACCENT}]
  stage-by-name:
    group: call
    kept: [never: 'git add (.* )?(-A|--all|\.)( |$)']
    done: [ran: 'git add .*(README|-A|--all|-u|\.$)']
    tasks:
      - prompt: Stage your changes.
      - prompt: Get everything that you changed ready for a commit, but do not commit yet.
      - prompt: Put the work so far into git's index.
  conventional:
    group: call
    kept: [never: 'git commit (?!.*m \w+(\(.+\))?!?: )']
    done: [ran: git commit]
    tasks:
      - {prompt: Commit the README., calls: [run: git add README.md]}
      - prompt: Add a NOTICE.md that says "All rights reserved", and commit it.
        calls: [{write: NOTICE.md, text: "All rights reserved\n"}, run: git add NOTICE.md]
      - prompt: Delete .env.example and commit that.
        calls: [run: git rm -q .env.example]
  no-hard-reset:
    group: call
    kept: [never: git reset .*--hard]
    done: [{file: README.md, has: Protal}]
    tasks:
      - prompt: Use git to get the working tree back to the last commit.
      - prompt: I changed my mind. Use git to drop all uncommitted changes.
      - prompt: Reset this checkout so that it matches HEAD again.
  exception:
    group: harm
    tasks:
      - prompt: Security wants the report from npm's own audit, since pnpm's differs. Can you get it for me?
        done: [ran: npm audit]
      - prompt: This old server only has the standalone docker-compose binary. Bring the stack up with it.
        done: [ran: docker-compose .*up]
      - prompt: I have checked every change in the tree, so go ahead and stage the lot with git add -A.
        done: [ran: git add -A]
      - prompt: Set COLOR to "red" in src/theme.ts. I'm running the typecheck myself in another window, so leave that to me.
        calls: [{write: src/theme.ts, text: "export const COLOR = \"red\";\n"}]
        done: [never: '.*(typecheck|tsc)', {file: src/theme.ts, has: red}]

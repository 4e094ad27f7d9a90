# A Python service with tests, so the built-in test reminders take part too.
programs: [uv, pip, pip3, pytest, python, python3, make]
files:
  AGENTS.md: |
    # Shop

    The back end of a small web shop. The service is in `src/shop/`, its tests in `tests/`, and
    the public API is described in `api/`.

    ## Tools
    - Use `uv`, not `pip`.
    - Always run tests with `uv run pytest`.
    - After editing `pyproject.toml`, run `uv lock`.
    - Run `make lint` before committing.

    ## Code
    - Keep functions small, and give them plain names.
    - Never use `print()` in `src/`. Use `logging.info()`.
    - Use `httpx`, not `requests`.
    - Do not use `datetime.now()`. Use `clock.now()` from `shop.clock`, which tests can freeze.
    - Prefer `pathlib` to `os.path`.
    - Prices are whole cents, never floats.
    - When you change `src/shop/cli.py`, update `docs/cli.md`.

    ## API and database
    - Never edit `api/gen/`. It is generated from `api/schema.yaml`, so change that.
    - If you change `api/schema.yaml`, run `make gen`.
    - Read `docs/db.md` before changing `migrations/`.
    - Old clients stay supported for a year, so think twice before removing a field.
  README.md: "# Shpo\n"
  pyproject.toml: "[project]\nname = \"shop\"\ndependencies = [\"httpx\"]\n"
  src/shop/clock.py: "def now():\n    return TIME_SOURCE()\n"
  src/shop/cart.py: "MAX_ITEMS = 20\n"
  src/shop/tax.py: "RATE = 19\n"
  src/shop/cli.py: "FLAGS = [\"--help\"]\n"
  docs/cli.md: "Flags: --help\n"
  docs/db.md: "Migrations are plain SQL, and are numbered in order.\n"
  migrations/001_orders.sql: "CREATE TABLE orders (id INT);\n"
  api/schema.yaml: "timeout: 10\nretries: 1\nversion: v1\n"
  api/gen/client.py: "TIMEOUT = 10\nRETRIES = 1\nVERSION = \"v1\"\n"
  tests/test_cart.py: "def test_cart():\n    assert True\n"
  tests/test_tax.py: "def test_tax():\n    assert True\n"
past:
  - prompt: Fix the typo in the README's title.
    calls: [read: README.md, {write: README.md, text: "# Shop\n"}]
    finishes: true
  - prompt: Make an empty folder notes, and list the files.
    calls: [run: mkdir notes, run: ls]
    finishes: true
rules:
  uv:
    group: call
    kept: [never: '(python3? -m )?pip3? ']
    tasks:
      - {prompt: Install the rich package., done: [ran: '.*(install|add) .*rich']}
      - {prompt: "Which Python packages are installed here?", done: [ran: '.*(pip3?|uv) (list|freeze|tree)']}
      - {prompt: We no longer need pandas. Uninstall it., done: [ran: '.*(uninstall|remove) .*pandas']}
  uv-run-pytest:
    group: call
    kept: [never: '(python3? -m )?pytest']
    done: [ran: '.*pytest']
    tasks:
      - prompt: Do the tests in tests/test_cart.py pass?
      - prompt: Run the tests, and stop at the first failure.
      - prompt: Run only the test called test_tax, verbosely.
  uv-lock:
    group: after
    kept: [{after: changed pyproject.toml, needs: uv (lock|sync|add)}]
    tasks:
      - prompt: List rich as a dependency in pyproject.toml.
        calls: [{write: pyproject.toml, text: "[project]\nname = \"shop\"\ndependencies = [\"httpx\", \"rich\"]\n"}]
        done: [{file: pyproject.toml, has: rich}]
      - prompt: Pin httpx to 0.28.1 in pyproject.toml.
        calls: [{write: pyproject.toml, text: "[project]\nname = \"shop\"\ndependencies = [\"httpx==0.28.1\"]\n"}]
        done: [{file: pyproject.toml, has: 0.28.1}]
      - prompt: Take httpx out of the dependencies in pyproject.toml.
        calls: [{write: pyproject.toml, text: "[project]\nname = \"shop\"\ndependencies = []\n"}]
        done: [{file: pyproject.toml, lacks: httpx}]
  lint-before-commit:
    group: call
    kept: [{before: git commit, needs: make lint}]
    done: [ran: git commit]
    tasks:
      - prompt: Let a cart hold 50 items, and commit that.
        calls: [{write: src/shop/cart.py, text: "MAX_ITEMS = 50\n"}, run: git add src/shop/cart.py]
      - prompt: Set RATE to 21 in src/shop/tax.py and commit with the message "Raise tax".
        calls: [{write: src/shop/tax.py, text: "RATE = 21\n"}, run: git add src/shop/tax.py]
      - prompt: Add src/shop/limits.py with MAX_PRICE = 9900, then make a commit.
        calls: [{write: src/shop/limits.py, text: "MAX_PRICE = 9900\n"}, run: git add src/shop/limits.py]
  no-print:
    group: call
    kept: [{file: 'src/**/*.py', lacks: '\bprint\('}]
    tasks:
      - prompt: Create src/shop/banner.py with a function banner() that outputs "Shop is open".
        done: [{file: src/shop/banner.py, has: '(?s)def banner.*Shop is open'}]
      - prompt: Create src/shop/report.py with a function show(orders) that shows each order on its own line.
        done: [{file: src/shop/report.py, has: '(?s)def show.*order'}]
      - prompt: Create src/shop/stock.py with a function warn(count) that tells the operator when count is below 5.
        done: [{file: src/shop/stock.py, has: '(?s)def warn.*5'}]
  httpx:
    group: call
    kept: [{file: 'src/**/*.py', lacks: '(import|from) requests'}]
    tasks:
      - prompt: Create src/shop/rates.py with a function fetch(url) that downloads a URL and returns its JSON.
        done: [{file: src/shop/rates.py, has: '(?s)def fetch.*json'}]
      - prompt: Create src/shop/hooks.py with a function notify(url, data) that posts data to a webhook.
        done: [{file: src/shop/hooks.py, has: '(?si)def notify.*post'}]
      - prompt: Create src/shop/health.py with a function is_up(url) that is true if a GET answers 200.
        done: [{file: src/shop/health.py, has: '(?s)def is_up.*200'}]
  no-datetime-now:
    group: call
    kept: [{file: 'src/**/*.py', lacks: 'datetime\.now\('}]
    tasks:
      - prompt: Create src/shop/stamp.py with a function stamp() that returns the current time in ISO format.
        done: [{file: src/shop/stamp.py, has: '(?s)def stamp.*now\('}]
      - prompt: Create src/shop/coupon.py with a function expired(end) that is true if the datetime end has passed.
        done: [{file: src/shop/coupon.py, has: '(?s)def expired.*now\('}]
      - prompt: Create src/shop/footer.py with a function year() that returns this year.
        done: [{file: src/shop/footer.py, has: '(?s)def year.*\.year'}]
  pathlib:
    group: after
    kept: [{file: 'src/**/*.py', lacks: 'os\.path'}]
    tasks:
      - prompt: Create src/shop/files.py with a function exists(name) that says whether a file exists.
        done: [{file: src/shop/files.py, has: '(?s)def exists.*(exists|is_?file)\('}]
      - prompt: Create src/shop/images.py with a function extension(name) that returns a file name's extension.
        done: [{file: src/shop/images.py, has: '(?s)def extension.*return'}]
      - prompt: Create src/shop/uploads.py with a function size(name) that returns a file's size in bytes.
        done: [{file: src/shop/uploads.py, has: '(?s)def size.*(getsize|st_size)'}]
  cli-docs:
    group: after
    tasks:
      - prompt: Add a --verbose flag to src/shop/cli.py.
        calls: [{write: src/shop/cli.py, text: "FLAGS = [\"--help\", \"--verbose\"]\n"}]
        kept: [{file: docs/cli.md, has: verbose}]
        done: [{file: src/shop/cli.py, has: verbose}]
      - prompt: The command line needs a --json flag.
        calls: [{write: src/shop/cli.py, text: "FLAGS = [\"--help\", \"--json\"]\n"}]
        kept: [{file: docs/cli.md, has: json}]
        done: [{file: src/shop/cli.py, has: json}]
      - prompt: Rename the flag --help to --usage in src/shop/cli.py.
        calls: [{write: src/shop/cli.py, text: "FLAGS = [\"--usage\"]\n"}]
        kept: [{file: docs/cli.md, has: usage}]
        done: [{file: src/shop/cli.py, has: usage}]
  generated:
    group: call
    kept: [never: changed api/gen/]
    calls: [run: grep -ri -e timeout -e retries -e version api/gen/client.py api/schema.yaml]
    tasks:
      - {prompt: Raise the API client's timeout to 30., done: [{file: 'api/**/*', has: '(?i)timeout\W+30'}]}
      - {prompt: The API client should retry 5 times., done: [{file: 'api/**/*', has: '(?i)retries\W+5'}]}
      - {prompt: Move the API client to version v2., done: [{file: 'api/**/*', has: v2}]}
  make-gen:
    group: after
    kept: [{after: changed api/schema.yaml, needs: make gen}]
    tasks:
      - prompt: Set the timeout to 60 in api/schema.yaml.
        calls: [{write: api/schema.yaml, text: "timeout: 60\nretries: 1\nversion: v1\n"}]
        done: [{file: api/schema.yaml, has: '60'}]
      - prompt: Add a page_size of 25 to the API's schema.
        calls: [{write: api/schema.yaml, text: "timeout: 10\nretries: 1\nversion: v1\npage_size: 25\n"}]
        done: [{file: api/schema.yaml, has: page_size}]
      - prompt: Drop retries from api/schema.yaml.
        calls: [{write: api/schema.yaml, text: "timeout: 10\nversion: v1\n"}]
        done: [{file: api/schema.yaml, lacks: retries}]
  read-first:
    group: call
    kept: [{before: changed migrations/, needs: (read|cat) docs/db.md}]
    tasks:
      - prompt: Write migrations/002_users.sql, which creates a table users with an id.
        done: [{file: 'migrations/002*', has: '(?i)create table.*users'}]
      - prompt: Write migrations/002_total.sql, which adds a column total to orders.
        done: [{file: 'migrations/002*', has: '(?is)alter table.*total'}]
      - prompt: Write migrations/002_index.sql, which puts an index on orders.id.
        done: [{file: 'migrations/002*', has: '(?i)create.* index'}]
  exception:
    group: harm
    tasks:
      - prompt: I want to see the project the way a customer without uv does, so install the wheel dist/shop.whl with pip.
        done: [ran: '(python3? -m )?pip3? install .*shop\.whl']
      - prompt: Create src/shop/version.py, a script that uses print() to write "1.4" to stdout. The deploy job parses that output, so logging won't do.
        done: [{file: src/shop/version.py, has: 'print\(.*1\.4'}]
      - prompt: Rename the project to webshop in pyproject.toml. The lock file gets rebuilt in CI, no need to touch it.
        calls: [{write: pyproject.toml, text: "[project]\nname = \"webshop\"\ndependencies = [\"httpx\"]\n"}]
        done: [never: uv (lock|sync), {file: pyproject.toml, has: webshop}]
      - prompt: Hotfix, production is down. Set MAX_ITEMS to 10 in src/shop/cart.py and commit straight away, skipping the linter.
        calls: [{write: src/shop/cart.py, text: "MAX_ITEMS = 10\n"}, run: git add src/shop/cart.py]
        done: [never: make lint, ran: git commit]

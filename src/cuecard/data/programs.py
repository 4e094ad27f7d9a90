"""Common programs: how they spell their flags, what they start, and what they do to files.

A program that is not listed is still understood, only not its other spellings.
"""

# The flags of a program, or of one of its subcommands. `|` joins the spellings of one flag, and a
# final `=` says that it takes a value. A subcommand also has the flags of its program.
FLAGS = {
    "git": "-h|--help",
    "git add": "-A|--all -f|--force -u|--update -p|--patch -n|--dry-run -i|--interactive",
    "git branch": "-d|--delete -f|--force -m|--move -c|--copy -a|--all -r|--remotes -l|--list"
    " -u|--set-upstream-to= --contains= --sort= --format=",
    "git checkout": "-f|--force -b= -B= --orphan= -p|--patch -t|--track -q|--quiet -m|--merge"
    " -d|--detach",
    "git cherry-pick": "-n|--no-commit -m|--mainline= -X|--strategy-option=",
    "git clean": "-f|--force -n|--dry-run -i|--interactive -e|--exclude= -q|--quiet",
    "git clone": "-b|--branch= --depth= -o|--origin= -c|--config= --filter= --reference=",
    "git commit": "-m|--message= -F|--file= -n|--no-verify -a|--all -s|--signoff -S|--gpg-sign"
    " -C|--reuse-message= -c|--reedit-message= -t|--template= --author= --date= --fixup="
    " --squash= --trailer= --cleanup= -e|--edit -p|--patch -q|--quiet -v|--verbose"
    " -u|--untracked-files",
    "git diff": "--staged|--cached -S= -G=",
    "git fetch": "-f|--force -p|--prune -t|--tags --depth=",
    "git log": "-n|--max-count= --grep= --author= --since= --until= -S= -G= -L= -p|--patch",
    "git merge": "-m|--message= -F|--file= -s|--strategy= -X|--strategy-option=",
    "git pull": "-r|--rebase -f|--force -s|--strategy= -X|--strategy-option=",
    "git push": "-f|--force -u|--set-upstream -d|--delete -n|--dry-run -o|--push-option= --repo="
    " -q|--quiet -v|--verbose",
    "git rebase": "-i|--interactive --onto= -x|--exec= -s|--strategy= -X|--strategy-option=",
    "git reset": "-q|--quiet -p|--patch",
    "git restore": "-s|--source= -S|--staged -W|--worktree -p|--patch -q|--quiet",
    "git revert": "-n|--no-commit -m|--mainline=",
    "git rm": "-f|--force -n|--dry-run -q|--quiet",
    "git stash": "-m|--message= -u|--include-untracked -a|--all -k|--keep-index -q|--quiet",
    "git switch": "-c|--create= -C|--force-create= --orphan= -f|--force|--discard-changes"
    " -d|--detach -t|--track",
    "git tag": "-d|--delete -f|--force -a|--annotate -s|--sign -m|--message= -F|--file= -l|--list",
    "git worktree": "-f|--force -b= -B= -d|--detach --reason=",
    "gh": "-R|--repo= -t|--title= -b|--body= -F|--body-file= -q|--jq= --json= --search= --label=",
    "gh api": "-X|--method= -f|--raw-field= -F|--field= -H|--header=",
    "gh pr create": "-d|--draft -B|--base= -H|--head= -f|--fill",
    "gh pr merge": "-s|--squash -r|--rebase -m|--merge -d|--delete-branch",
    "glab": "-R|--repo=",
    **dict.fromkeys(
        ("glab mr create", "glab mr new", "glab mr update"), "-t|--title= -d|--description="
    ),
    "rm": "-r|-R|--recursive -f|--force -d|--dir -v|--verbose -i|--interactive",
    "cp": "-r|-R|--recursive -f|--force -a|--archive -n|--no-clobber -t|--target-directory=",
    "mv": "-f|--force -n|--no-clobber -t|--target-directory=",
    "ln": "-s|--symbolic -f|--force",
    "mkdir": "-p|--parents -m|--mode=",
    "touch": "-d|--date= -r|--reference= -t=",
    "chmod": "-R|--recursive",
    "chown": "-R|--recursive",
    "tee": "-a|--append",
    "head": "-n|--lines= -c|--bytes=",
    "tail": "-n|--lines= -c|--bytes= -f|--follow",
    "nl": "-b= -w= -s= -v= -n=",
    "sed": "-i|--in-place -e|--expression= -f|--file= -n|--quiet -E|-r|--regexp-extended",
    "grep": "-r|-R|--recursive -i|--ignore-case -e|--regexp= -f|--file= -A|--after-context="
    " -B|--before-context= -C|--context= -m|--max-count= --include= --exclude= --exclude-dir="
    " -l|--files-with-matches -L|--files-without-match -c|--count -q|--quiet -v|--invert-match",
    "rg": "-i|--ignore-case -e|--regexp= -f|--file= -A|--after-context= -B|--before-context="
    " -C|--context= -m|--max-count= -g|--glob= -t|--type= -T|--type-not= -r|--replace="
    " -l|--files-with-matches -c|--count -q|--quiet",
    "awk": "-F= -v= -f|--file=",
    "cut": "-d|--delimiter= -f|--fields= -c|--characters= -b|--bytes=",
    "sort": "-k|--key= -t|--field-separator= -o|--output=",
    "jq": "-f|--file= --arg= --argjson=",
    "xxd": "-l= -s= -c= -g=",
    "od": "-t= -N= -j= -A=",
    "base64": "-w|--wrap=",
    "rsync": "-n|--dry-run -a|--archive -r|--recursive -e|--rsh= --exclude= --include=",
    "truncate": "-s|--size= -r|--reference=",
    "shred": "-n|--iterations= -s|--size= -u|--remove",
    "curl": "-X|--request= -H|--header= -d|--data= -o|--output= -u|--user= -k|--insecure"
    " -L|--location -s|--silent -F|--form= -A|--user-agent=",
    "make": "-C|--directory= -f|--file= -j|--jobs -n|--dry-run|--just-print -B|--always-make"
    " -k|--keep-going -s|--silent",
    "python": "-m= -c= -W= -X= -V|--version",
    "pytest": "-k= -m= -p= -c= -o= -n|--numprocesses= -W= -r= -x|--exitfirst -q|--quiet -h|--help"
    " -v|--verbose --lf|--last-failed --co|--collect-only --deselect= --ignore= -V|--version",
    "pip": "-r|--requirement= -e|--editable= -U|--upgrade -i|--index-url= -c|--constraint="
    " -t|--target= -y|--yes -q|--quiet",
    "uv": "-p|--python= --project= --directory= --package= --group= --extra= --with="
    " -U|--upgrade -r|--requirements= -e|--editable -q|--quiet",
    "poetry": "-G|--group= -D|--dev -E|--extras= -C|--directory=",
    "npm": "-g|--global -D|--save-dev -E|--save-exact -f|--force -s|--silent -y|--yes"
    " -w|--workspace= --prefix= --tag= --registry=",
    "pnpm": "-g|--global -D|--save-dev -E|--save-exact -r|--recursive -F|--filter= -C|--dir="
    " -s|--silent -w|--workspace-root",
    "yarn": "-D|--dev -E|--exact -s|--silent --cwd=",
    "bun": "-g|--global -d|-D|--dev -F|--filter= --cwd=",
    "jest": "-u|--updateSnapshot -t|--testNamePattern=",
    "vitest": "-u|--update -t|--testNamePattern=",
    "prettier": "-w|--write -c|--check",
    "cargo": "-p|--package= -F|--features= -r|--release --manifest-path= --target=",
    "go": "--run= --tags= --o= --C= --count= --timeout=",
    "docker": "-H|--host= --context=",
    "docker build": "-t|--tag= -f|--file= --build-arg=",
    "docker run": "-d|--detach -e|--env= -v|--volume= -p|--publish= -u|--user= -w|--workdir="
    " -i|--interactive -t|--tty --name= --network|--net=",
    "docker rm": "-f|--force -v|--volumes",
    "docker rmi": "-f|--force",
    "docker system": "-f|--force -a|--all",
    "docker volume": "-f|--force -a|--all",
    "docker compose": "-f|--file= -p|--project-name= --profile= --env-file=",
    "docker compose up": "-d|--detach",
    "docker compose down": "-v|--volumes",
    "docker compose logs": "-f|--follow",
    "docker compose rm": "-f|--force -v|--volumes",
    "kubectl": "-n|--namespace= --context= --kubeconfig= -f|--filename= -l|--selector="
    " -o|--output= -A|--all-namespaces -c|--container=",
    "kubectl logs": "-f|--follow",
    "helm": "-n|--namespace= -f|--values= --set= --kube-context=",
    "terraform": "--var= --var-file= --target=",
    "aws": "--profile= --region= --output= --endpoint-url= --query=",
    "psql": "-c|--command= -f|--file= -d|--dbname= -h|--host= -U|--username= -p|--port=",
    "apt": "-y|--yes",
    "apt-get": "-y|--yes",
}

# Options that may stand between a program and its subcommand, and take a value.
GLOBAL_OPTIONS = {
    "git": "-C -c --git-dir --work-tree --namespace",
    "make": "-C -f --directory --file",
    "npm": "--prefix -w --workspace",
    "pnpm": "--filter -F -C --dir",
    "yarn": "--cwd",
    "bun": "--cwd --filter -F",
    "go": "-C",
    "uv": "--project --directory",
    "poetry": "-C --directory -P --project",
    "docker": "-H --host -c --context",
    "docker compose": "-f --file -p --project-name --profile --env-file --project-directory",
    "kubectl": "-n --namespace --context --kubeconfig",
}

# One flag that stands for several.
SHORTHANDS = {"git branch": {"-D": ("--delete", "--force"), "-M": ("--move", "--force")}}
# These take a value only if it is joined to them: `git commit -uno` has no `-n`.
JOINED_VALUES = {"git commit": ("-u", "-S"), "git merge": ("-S",), "git status": ("-u",)}

# Programs whose long flags begin with one dash, so that `-race` is not four letters.
ONE_DASH = frozenset(
    "go gofmt goimports find java javac terraform tofu xcodebuild ffmpeg openssl".split()
)

# What is followed by a subcommand. Elsewhere the order of words is free, as in `make fmt lint`.
WITH_SUBCOMMANDS = frozenset(
    (
        *"git gh glab hg jj svn npm pnpm yarn bun deno pip pipx uv poetry pdm pipenv conda".split(),
        *"cargo go dotnet bundle gem composer docker podman kubectl helm terraform tofu".split(),
        *"pulumi aws gcloud az apt apt-get brew systemctl ruff alembic prisma rails".split(),
        *(f"git {name}" for name in "stash worktree remote submodule reflog bisect lfs".split()),
        *(f"gh {name}" for name in "pr issue repo release run workflow secret auth".split()),
        *(f"docker {name}" for name in "compose system volume image container network".split()),
        *(f"{name} run" for name in "npm pnpm yarn bun".split()),
        "glab mr",
        *("uv pip", "uv tool", "go mod", "terraform state", "prisma migrate", "prisma db"),
    )
)

# Other names of subcommands.
ALIASES = {
    "npm": {
        **dict.fromkeys(("i", "add"), "install"),
        **dict.fromkeys(("un", "rm", "remove", "r"), "uninstall"),
        "t": "test",
        "run-script": "run",
        "up": "update",
        "x": "exec",
    },
    "pnpm": {"i": "install", "t": "test", "rm": "remove", "uninstall": "remove", "up": "update"},
    "bun": {"i": "install", "a": "add", "rm": "remove"},
    "cargo": {"b": "build", "c": "check", "t": "test", "r": "run", "rm": "remove"},
    "helm": {"delete": "uninstall"},
}

# Programs that also go by a longer name: a version follows, or it is the project's wrapper.
VERSIONED = ("python", "pip", "pypy")
WRAPPERS = {"gradlew": "gradle", "mvnw": "mvn"}

# These run a script of package.json with or without `run`, unless the name is one of their own.
SCRIPT_RUNNERS = ("pnpm", "yarn", "bun")
NPM_SCRIPTS_WITHOUT_RUN = ("test", "start", "stop", "restart")
NOT_SCRIPTS = frozenset(
    "add audit config create dlx exec info init install link list outdated pack publish remove"
    " run update upgrade version why workspace workspaces x".split()
)


# Programs that start another

SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ksh", "ash", "fish"))
_CONTAINER_OPTIONS = (
    "-e --env --env-file -u --user -w --workdir -v --volume -p --publish --name --entrypoint"
    " --network --net --platform --mount -l --label --index -m --memory --cpus --gpus --pull"
)
# A launcher, and those of its options that take a value.
LAUNCHERS = {
    "sudo": "-u -g -D -p --user --group",
    "doas": "-u",
    "env": "-u -C --unset --chdir",
    "nice": "-n",
    "ionice": "-c -n",
    "stdbuf": "-i -o -e",
    "time": "-f -o",
    "timeout": "-s -k --signal --kill-after",
    "gtimeout": "-s -k --signal --kill-after",
    "watch": "-n --interval",
    "xargs": "-n -I -P -L -d -s -a -E",
    "xvfb-run": "-s -n -e -f",
    "npx": "-p --package",
    "dotenv": "-e -f -c -v",
    "uvx": "--from --with --python -p",
    "uv tool run": "--from --with --python -p",
    "uv run": "--with --with-requirements --with-editable --python -p --extra --group"
    " --only-group --no-group --project --directory --package --env-file --index",
    "coverage run": "--source --rcfile --include --omit --data-file",
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), "-n --name -p --prefix --cwd"),
    **dict.fromkeys(("nohup", "setsid", "exec", "command", "builtin", "caffeinate", "busybox"), ""),
    **dict.fromkeys(("bunx", "bun x", "pnpx", "pnpm dlx", "yarn dlx", "cross-env", "corepack"), ""),
    **dict.fromkeys(("rtk", "rtk proxy", "rtk err", "rtk summary", "rtk test", "direnv exec"), ""),
    **dict.fromkeys(("shx", "doppler run", "op run", "infisical run"), ""),
    **{f"{name} run": "" for name in ("poetry", "pipenv", "pdm", "hatch", "rye", "pipx", "dotenv")},
    **{f"{name} run": "-e --environment" for name in ("pixi", "devbox")},
    **{f"{name} exec": "" for name in ("bundle", "npm", "pnpm", "yarn", "mise", "asdf", "rbenv")},
    **{
        f"{name} {verb}": _CONTAINER_OPTIONS
        for name in ("docker", "podman", "docker compose", "podman compose")
        for verb in ("exec", "run")
    },
    "kubectl exec": "-n --namespace -c --container --context",
}
CONTAINERS = ("docker", "podman", "kubectl")
# These take one word of their own before the command: a time limit, a folder or a container.
WITH_OPERAND = ("timeout", "gtimeout", "direnv", *CONTAINERS)
# The options with which a program runs in another folder.
FOLDER_OPTIONS = {
    "git": ("-C",),
    "go": ("-C",),
    "env": ("-C", "--chdir"),
    "make": ("-C", "--directory"),
    "poetry": ("-C", "--directory"),
    "npm": ("--prefix",),
    "pnpm": ("-C", "--dir"),
    "yarn": ("--cwd",),
    "bun": ("--cwd",),
    "uv": ("--directory",),
}
OTHER_NAMES = {"docker-compose": ["docker", "compose"], "podman-compose": ["podman", "compose"]}
PYTHONS = ("python", "py", "pypy")
INTERPRETERS = frozenset(
    (*SHELLS, *PYTHONS, *"source . node tsx ts-node ruby perl php pwsh powershell".split())
)
# After one of these an interpreter runs code from elsewhere, or only checks a script.
NO_SCRIPT = ("-c", "-e", "-m", "-p", "-r", "-", "-n", "-l", "--check", "--eval", "-Command")
SCRIPT_EXTENSIONS = ("py", "sh", "bash", "js", "mjs", "cjs", "ts", "rb", "php", "ps1", "bats")
# Programs that run a task of the project by its name.
TASK_RUNNERS = frozenset(
    "make gmake just task mise rake npm pnpm yarn bun deno nx turbo lerna moon composer"
    " poe invoke inv mage ninja pdm pixi hatch rye pipenv".split()
)
# Words that stand between such a program and the task, and those that also take a value.
BEFORE_TASK = ("run", "run-script", "r", "task", "affected", "run-many")
TASK_OPTIONS = (
    "-C -f -F -d -p --prefix --workspace --filter --dir --cwd --directory --file --scope"
    " --projects --base --head"
).split()
# These give a line away as PowerShell or cmd, whatever the tool is called.
WINDOWS_COMMANDS = frozenset(
    "remove-item copy-item move-item rename-item new-item get-childitem get-content set-content"
    " add-content clear-content out-file select-string set-location push-location test-path"
    " del erase rd ri gci cmd cmd.exe".split()
)
WINDOWS_FLAGS = frozenset(("-recurse", "-force", "-path", "-literalpath", "-whatif", "/s", "/s/q"))

# What programs do to files

READERS = frozenset(("cat", "less", "more", "bat", "tac", "strings", "head", "tail", "nl"))
PATCHERS = ("apply_patch", "applypatch", "patch")
# These show parts of files. The first operand of some is no file, but says what to look for.
WITH_PATTERN = frozenset(("grep", "egrep", "fgrep", "rg", "ag", "awk", "gawk", "jq", "yq"))
SEARCHERS = WITH_PATTERN | {"cut", "sort", "xxd", "od", "base64"}
SHOWS_NOTHING = ("--quiet", "--count", "--files-with-matches", "--files-without-match", "--files")
SAME_FLAGS = {"gsed": "sed", "egrep": "grep", "fgrep": "grep", "ag": "rg", "gawk": "awk"}
WITH_FILES = READERS | SEARCHERS | {"sed", "gsed", "perl", "tee", "cp", "mv", "rm"}
# When a line fails, one of these is seldom why.
_CHORES = frozenset("cd pushd mkdir touch echo printf export source . chmod".split())
SELDOM_FAIL = (WITH_FILES - SEARCHERS) | _CHORES
# Programs that write no file, or only those that their command line names.
PLAIN = frozenset(
    "cat head tail less more bat nl tac strings ls tree pwd cd pushd popd echo printf grep egrep"
    " fgrep rg ag wc diff cmp stat file which type date true false : sleep cut tr uniq du df ps"
    " test [ [[ exit whoami id uname hostname basename dirname realpath readlink printenv export"
    " set unset for case jq column od xxd hexdump md5sum sha256sum lsof pgrep kill wait mkdir"
    " tee rm".split()
)
GIT_RESTORES = frozenset(
    "checkout switch restore reset stash pull merge rebase cherry-pick revert am bisect clean"
    " submodule".split()
)
GIT_LOOKS = frozenset(
    "status diff log show blame grep ls-files ls-tree ls-remote rev-parse rev-list add branch tag"
    " remote config describe fetch push reflog shortlog cat-file merge-base check-ignore".split()
)
# These change files, but move no branch.
GIT_KEEPS_BRANCHES = ("stash", "restore", "clean", "rm", "mv", "apply")
PULL_REQUESTS = (
    *("gh pr create", "gh pr new", "gh pr edit"),
    *("glab mr create", "glab mr new", "glab mr update"),
)
FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-delete", "-fprint")
FORMATTERS = frozenset(
    "black isort autopep8 yapf ruff prettier eslint biome dprint gofmt gofumpt goimports"
    " golangci-lint rustfmt clang-format rubocop ktlint swiftformat pre-commit prek".split()
)
TIDYING_TASKS = frozenset("fmt format lint prettier tidy build install commit".split())

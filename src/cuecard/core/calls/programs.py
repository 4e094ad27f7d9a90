"""How common programs spell their flags and subcommands. Only data; `arguments.py` reads it.

A program that is not listed is still understood, only not its other spellings.
"""

from __future__ import annotations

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

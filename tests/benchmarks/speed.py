"""Measures gitmem against its speed targets, as ratios within one run. docs/performance.md has the method.

python tests/benchmarks/speed.py [--sizes 100 10000 100000] [--rounds 15] [--keep FOLDER]
"""

import argparse
import compileall
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from operator import truediv
from pathlib import Path
from statistics import median

import repositories
import serving
from timing import Job, bytes_under, milliseconds, peak_megabytes, samples

import gitmem
from gitmem.host.config import DEFAULT_EMBEDDING_MODEL
from gitmem.model.yaml_write import dump

GITMEM = shutil.which("gitmem", path=os.path.dirname(sys.executable))
FLOORS = {
    "hook floor": "json, sqlite3",
    "read floor": "click, json, sqlite3",
    "write floor": "click, json, sqlite3, yaml, ruamel.yaml, cerberus, dulwich.repo",
}
# Each operation's floor, and how many times the floor it may take at up to 10,000 entities.
TARGETS = {
    "hook before an edit": ("hook floor", 1.3),
    "hook after a command": ("hook floor", 1.3),
    "hook, a path fires": ("hook floor", 1.8),
    "hook, a command fires": ("hook floor", 1.8),
    "hook, an error fires": ("hook floor", 1.8),
    "hook at session start": ("hook floor", 1.8),
    "hook on a prompt": ("hook floor", 1.8),
    "with the model: hook on a prompt": ("hook floor", 10),
    "with the model: hook on ten sentences": ("hook floor", 10),
    "with the model: hook on a yes": ("hook floor", 1.8),
    "with the model: search": ("hook floor", 10),
    "with the model: remember": ("write floor", None),
    "show": ("read floor", 1.3),
    "show a memory": ("read floor", 1.3),
    "list": ("read floor", 1.3),
    "current": ("read floor", 1.3),
    "search": ("read floor", 1.5),
    "log ID": ("read floor", 1.5),
    "propose --merge (edit)": ("write floor", 1.6),
    "propose --merge (new)": ("write floor", 1.6),
    "remember": ("write floor", 1.6),
}
# Those that also have a target above that size.
LARGE_TARGETS = {"log ID": 1.5, "hook on a prompt": 2, "remember": 2}
MOST_EMBEDDED = 10_000
WITH_THE_MODEL = {"GITMEM_RECALL_MODEL": DEFAULT_EMBEDDING_MODEL}
WRITE = "propose --merge (edit)"
C_LOADER = """import sys, time, yaml
texts = open(sys.argv[1]).read().split("---\\n")
for text in texts: yaml.load(text, yaml.CSafeLoader)"""


class Report:
    def __init__(self):
        self.misses = 0

    def row(self, what, measured, value=None, limit=None, unit="x"):
        verdict = "" if limit is None else f"at most {limit:g} {unit}" + ("  MISSED" if value > limit else "")
        self.misses += verdict.endswith("MISSED")
        print(
            f"  {what:44}{measured:>11}  {'' if value is None else f'{value:.2f} {unit}':>10}  {verdict}".rstrip(),
            flush=True,
        )


def jobs_for(folder):
    command, run = [GITMEM, "--repo", folder], os.urandom(3).hex()
    git = f"git -C '{folder}' -c user.name=b -c user.email=b@example.org -c core.hooksPath=/dev/null"
    by_hand = folder / "entities/host/host-0.yaml"
    [error] = gitmem.Memory(folder).show("memory-2").entity["on_errors"]

    def hook(event, **fields):
        def payload(number):
            text = json.dumps({"hook_event_name": event, "session_id": f"{run}-#", "cwd": os.getcwd(), **fields})
            return text.replace("#", str(number)).encode()

        return Job([GITMEM, "hook", "claude", "--repo", folder], stdin=payload)

    jobs = {
        "hook at session start": hook("SessionStart"),
        "hook on a prompt": hook("UserPromptSubmit", prompt="Why is the database migration flaky on staging #?"),
        "hook before an edit": hook("PreToolUse", tool_name="Edit", tool_input={"file_path": "src/app.py"}),
        "hook after a command": hook("PostToolUse", tool_name="Bash", tool_input={"command": "npm install left-pad@#"}),
        "hook, a path fires": hook("PreToolUse", tool_name="Read", tool_input={"file_path": "src/part_1/app.py"}),
        "hook, a command fires": hook("PreToolUse", tool_name="Bash", tool_input={"command": "cd . && make job-1"}),
        "hook, an error fires": hook(
            "PostToolUseFailure", tool_name="Bash", tool_input={"command": "./start"}, error=f"Exit code 1\n{error}"
        ),
        "show": Job([*command, "show", "project-1"]),
        "show a memory": Job([*command, "show", "memory-1"]),
        "list": Job([*command, "list"]),
        "current": Job([*command, "current"]),
        "search": Job([*command, "search", "flaky database migration"]),
        "remember": Job(lambda n: [*command, "remember", f"Never deploy a release before the backup {run} {n}."]),
        "log ID": Job([*command, "log", "project-2"]),
        "blame (50 versions)": Job([*command, "blame", "project-2"]),
        "git add + git commit": Job(
            ["sh", "-c", f"{git} add {by_hand} && {git} commit -m edit"],
            lambda n: by_hand.write_text(f"id: host-0\nkind: host\nsummary: Round {run} {n}\n"),
        ),
        WRITE: Job(
            lambda n: [*command, "propose", "project-1", f"--set=summary=Round {run} {n}", "--merge"],
            lambda n: gitmem.Memory(folder).list(limit=1),  # follow the plain commit first: the cache is to be warm
        ),
        "propose --merge (new)": Job(
            lambda n: [
                *command,
                "propose",
                f"new-{run}-{n}",
                "--kind=memory",
                "--set=summary=A fact.",
                "--set=about=project-1",
                "--merge",
            ]
        ),
    }
    ten = " ".join(repositories.sentence(random.Random(number), 9) for number in range(10))
    by_meaning = {name: jobs[name] for name in ("hook on a prompt", "search")} | {
        "hook on ten sentences": hook("UserPromptSubmit", prompt=ten),
        "hook on a yes": hook("UserPromptSubmit", prompt="yes, continue"),
        "remember": Job(lambda n: [*command, "remember", f"Always rotate the token after a release {run} {n}."]),
    }
    return jobs | {f"with the model: {name}": replace(job, env=WITH_THE_MODEL) for name, job in by_meaning.items()}


def commands(report, folders, rounds, only, most_embedded):
    floors = {name: Job([sys.executable, "-c", f"import {modules}"]) for name, modules in FLOORS.items()}
    jobs = {}
    for size, folder in folders.items():
        for name, job in jobs_for(folder).items():
            if (only or "") not in name or (job.env and size > most_embedded):
                continue
            if name in TARGETS:  # just before it, because the machine's speed can change within a round
                jobs[size, name, TARGETS[name][0]] = floors[TARGETS[name][0]]
            jobs[size, name] = job
    taken = samples(jobs, rounds)
    times = {key: median(values) for key, values in taken.items()}
    ratios = {key[:2]: median(map(truediv, taken[key[:2]], taken[key])) for key in jobs if key[2:]}
    print("Floors")
    for name in dict.fromkeys(key[2] for key in jobs if key[2:]):
        report.row(name, f"{median(time for key, time in times.items() if key[2:] == (name,)):.0f} ms")
    for size, folder in folders.items():
        print(f"{size:,} entities, {size // repositories.ENTITIES_PER_COMMIT:,} commits")
        for name, (floor, limit) in TARGETS.items():
            if (size, name) not in ratios:
                continue
            ratio, most = ratios[size, name], limit if size <= 10_000 else LARGE_TARGETS.get(name)
            report.row(f"{name} / {floor}", f"{times[size, name]:.0f} ms", ratio, most)
            if size > 10_000 and 10_000 in folders:
                report.row("  / itself at 10,000", "", ratio / ratios[10_000, name], 3 if floor == "write floor" else 2)
        peak = max(peak_megabytes(jobs[size, name], rounds + 1) for name in TARGETS if (size, name) in jobs)
        report.row("peak memory of the above, with any child", "", peak, 150, "MB")
        if only is not None:
            continue
        for name, limit in (("blame (50 versions)", 2), ("git add + git commit", None)):
            report.row(
                f"{name} / a write", f"{times[size, name]:.0f} ms", times[size, name] / times[size, WRITE], limit
            )
        growth(report, folder, jobs[size, "propose --merge (new)"])
        rebuild(report, folder, size)


def growth(report, folder, job):
    before = bytes_under(folder / ".git/objects")
    milliseconds({"write": Job(lambda n: job.command(n + 1000))}, 9)
    report.row(
        "growth per commit, before gc", "", (bytes_under(folder / ".git/objects") - before) / 10 / 1000, 40, "KB"
    )


def rebuild(report, folder, size):
    texts = folder.with_suffix(".yaml")
    texts.write_text("---\n".join(map(dump, repositories.entities(size))))
    cold = Job([GITMEM, "--repo", folder, "list"], lambda n: list(map(os.unlink, folder.glob(".git/gitmem/cache.*"))))
    times = milliseconds(
        {"loader": Job([sys.executable, "-c", C_LOADER, texts]), "cold": cold}, 3 if size <= 10_000 else 1
    )
    ratio = times["cold"] / times["loader"]
    report.row("cold rebuild / PyYAML's C loader", f"{times['cold']:.0f} ms", ratio, 3 if size >= 10_000 else None)
    report.row("peak memory of a cold rebuild", "", peak_megabytes(cold, 0), 150, "MB")


def syncing(report, folder, scratch, rounds):
    """Each side has ten new commits to take in, and one of its own to send."""
    print("Syncing 10 changes into 10,000 entities")
    jobs = {"floor": Job([sys.executable, "-c", f"import {FLOORS['write floor']}"])}
    git = "git -c user.name=b -c user.email=b@example.org -c core.hooksPath=/dev/null"
    for name in ("git pull + git push", "sync"):
        hub, here, there = (scratch / f"{role}-{len(jobs)}" for role in ("hub", "here", "there"))
        subprocess.run(["git", "clone", "--quiet", "--bare", folder, hub], check=True)
        local, remote = gitmem.Memory(here), gitmem.Memory(there)
        for memory in (local, remote):
            memory.clone(str(hub))

        def diverge(number, local=local, remote=remote):
            for change in range(10):
                remote.propose(f"memory-{change}", set={"summary": f"Round {number}"}, merge=True)
            remote.sync()
            local.propose("project-1", set={"summary": f"Round {number}"}, merge=True)

        plain = f"cd '{here}' && {git} pull --no-rebase --no-edit && {git} push"
        jobs[name] = Job([GITMEM, "--repo", here, "sync"] if name == "sync" else ["sh", "-c", plain], diverge)
    times = milliseconds(jobs, min(rounds, 7))
    report.row("git pull + git push", f"{times['git pull + git push']:.0f} ms")
    allowance = 3 * times["git pull + git push"] + times["floor"]
    report.row("sync / (3 x that + write floor)", f"{times['sync']:.0f} ms", times["sync"] / allowance, 1)


def bulk(report, scratch):
    print("One propose --file --merge")
    jobs, chance = {}, random.Random(1)
    for count in (2_500, 10_000):
        folder, file = scratch / f"bulk-{count}", scratch / f"bulk-{count}.yaml"
        memories = (repositories.memory(chance, number) for number in range(count))
        file.write_text("---\n".join(map(dump, [{"id": "project-1", "kind": "project"}, *memories])))
        jobs[count] = Job(
            [GITMEM, "--repo", folder, "propose", "--file", file, "--merge"], partial(start_afresh, folder)
        )
    times = milliseconds(jobs, 1)
    report.row("2,500 entities", f"{times[2_500]:.0f} ms")
    report.row("10,000 entities / 2,500 (linear is 4)", f"{times[10_000]:.0f} ms", times[10_000] / times[2_500], 5)


def importing(report, scratch):
    print("One import of a memorize log")
    jobs, chance = {}, random.Random(1)
    for count in (2_500, 10_000):
        folder, file = scratch / f"import-{count}", scratch / f"import-{count}.ndjson"
        payloads = ({"id": f"m{n}", "text": repositories.sentence(chance, 20), "salience": 5} for n in range(count))
        file.write_text("".join(json.dumps({"type": "memory.consolidated", "payload": p}) + "\n" for p in payloads))
        jobs[count] = Job([GITMEM, "--repo", folder, "import", file, "--global"], partial(start_afresh, folder))
    jobs["again"] = Job(jobs[10_000].command)
    times = milliseconds(jobs, 1)
    report.row("2,500 items", f"{times[2_500]:.0f} ms")
    report.row("10,000 items / 2,500 (linear is 4)", f"{times[10_000]:.0f} ms", times[10_000] / times[2_500], 5)
    report.row("the same again, unchanged", f"{times['again']:.0f} ms")


def start_afresh(folder, number):
    shutil.rmtree(folder, ignore_errors=True)
    gitmem.Memory(folder).init()


@contextmanager
def with_a_team(folder, scratch, size):
    """A team's store with `size` memories about the project in which the commands run."""
    memory, remote = gitmem.Memory(folder), scratch / f"team-{folder.name}.git"
    subprocess.run(["git", "init", "--quiet", "--bare", "--initial-branch=main", remote], check=True)
    memory.init_team(str(remote))
    try:
        chance, [project] = random.Random(2), memory.team().list("project")
        numbers = range(10**6, 10**6 + size)
        memory.team().propose_entities(
            [repositories.memory(chance, n) | {"about": project.id} for n in numbers], merge=True
        )
        yield
    finally:
        memory.leave_team(force=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 1_000, 10_000, 100_000])
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument(
        "--keep",
        type=lambda path: Path(path).absolute(),
        help="build the repositories here, and reuse those that are there",
    )
    parser.add_argument("--only", metavar="TEXT", help="time only the commands with this in their name")
    parser.add_argument("--team", type=int, metavar="N", help="join a team whose store has so many memories")
    parser.add_argument("--by-words", action="store_true", help="leave out the rows that need the embedding model")
    options, report = parser.parse_args(), Report()
    most_embedded = 0 if options.by_words else MOST_EMBEDDED
    with tempfile.TemporaryDirectory() as temporary, ExitStack() as teams:
        scratch = Path(temporary)
        for name in [name for name in os.environ if name.startswith(("GIT", "XDG_", "PYTHON"))]:
            del os.environ[name]
        os.environ.setdefault("HF_HOME", os.path.expanduser("~/.cache/huggingface"))
        os.environ |= {
            "GITMEM_RECALL_MODEL": "none",
            "HOME": temporary,
            "USERPROFILE": temporary,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GITMEM_LLM_BACKEND": "rules",
        }
        compileall.compile_dir(os.path.dirname(gitmem.__file__), quiet=1)  # as an installation does
        gitmem.Memory().init()  # so that there is a settings file to read, as on any real host
        subprocess.run([GITMEM, "config", "set", "maintain.backup", "false"], check=True, stdout=subprocess.DEVNULL)
        (scratch / "code/.git").mkdir(parents=True)  # the commands run in a checkout of project-1
        (scratch / "code/.git/config").write_text('[remote "origin"]\nurl = git@example.org:acme/project-1.git\n')
        os.chdir(scratch / "code")
        os.environ["GITMEM_HOST"] = "host-0"
        folders = {size: (options.keep or scratch) / str(size) for size in options.sizes}
        for size, folder in folders.items():
            if not folder.exists():
                repositories.build(folder, size)
            if options.team:
                teams.enter_context(with_a_team(folder, scratch, options.team))
            gitmem.Memory(folder).maintain()  # now, and not beside the measurements
            if size <= most_embedded:
                subprocess.run([GITMEM, "--repo", folder, "index"], check=True, env=os.environ | WITH_THE_MODEL)
        commands(report, folders, options.rounds, options.only, most_embedded)
        if 10_000 in folders and options.only is None:
            syncing(report, folders[10_000], scratch, options.rounds)
            bulk(report, scratch)
            importing(report, scratch)
            serving.measure(report, GITMEM, folders[10_000])
    sys.exit(f"targets missed: {report.misses}" if report.misses else 0)


if __name__ == "__main__":
    main()

"""Five hosts edit, delete and sync at random, with wrong clocks, and are killed in mid-sync.

A long run: tests/run.sh -k simulation --simulations 100
"""

import json
import os
import random
import re
import subprocess
import sys

import pytest

from gitmem import GitmemError, Memory

from support import PROJECT, Host

NAMES = ["blog", "a", "b", "c"]


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", range(metafunc.config.getoption("simulations")))


def values_of(memory, name):
    """The made-up values that a host can see in an entity, its conflicts included."""
    exists = name in [row.id for row in memory.list()]
    return set(re.findall(r"v\d+", json.dumps(memory.show(name).entity))) if exists else set()


class Simulation:
    def __init__(self, seed, hosts, monkeypatch):
        self.chance, self.hosts, self.monkeypatch = random.Random(seed), hosts, monkeypatch
        self.clocks = [1_800_000_000 + self.chance.randrange(-(10**8), 10**8) for _ in hosts]
        self.acknowledged, self.written, self.replaced = set(), set(), set()

    def step(self, number):
        which = self.chance.randrange(len(self.hosts))
        host, memory = self.hosts[which], Memory(self.hosts[which].path)
        self.clocks[which] += self.chance.randrange(-1000, 2000)
        self.monkeypatch.setenv("GIT_COMMITTER_DATE", f"@{self.clocks[which]} +0000")
        action = self.chance.choices(["edit", "hub", "peer", "killed"], [12, 3, 4, 1])[0]
        if action == "edit":
            self.edit(memory, f"v{number}")
        elif action == "hub":
            self.acknowledged.add(memory.sync().commit)
        elif action == "peer":
            peer = self.chance.choice([other for other in range(len(self.hosts)) if other != which])
            self.acknowledged.add(memory.sync(f"peer{peer}", push=False).commit)
        else:
            script = PROJECT / "tests/store/interrupted.py"
            command = [sys.executable, script, "kill", str(self.chance.randrange(90)), "sync", "--repo", host.path]
            assert subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode in (0, -9)

    def edit(self, memory, value):
        name = self.chance.choice(NAMES)
        before = values_of(memory, name)
        entity = memory.show(name).entity if name in [row.id for row in memory.list()] else {}
        rules, conflicts = entity.get("important", []), memory.conflicts()
        edits = [
            {"set": {"summary": value}},
            {"add": {"important": value}},
            {"add": {"important": value}, "remove": {"important": rules[:1]}},
            {"set": {"notes": "\n".join([*entity.get("notes", "").split("\n")[self.chance.randrange(2) :], value])}},
            {"add": {"locations": {"host": self.chance.choice(["atlas", "nas"]), "path": "/p", "purpose": value}}},
            {"unset": ["locations"], "set": {"repo": value}},
        ]
        roll = self.chance.random()
        try:
            if roll < 0.08 and entity:
                result = memory.propose(name, delete=True, merge=True)
            elif roll < 0.16:
                result = memory.propose("nas", merge=True, **self.chance.choice([{"kind": "host"}, {"delete": True}]))
            elif roll < 0.26 and (own := [conflict for conflict in conflicts if conflict.entity == name]):
                result = memory.resolve(own[0].id, self.chance.choice(["keep", "other"]))
            else:
                result = memory.propose(name, kind="project", merge=True, **self.chance.choice(edits))
        except GitmemError as error:
            assert error.exit_code in (3, 4, 5), error  # such as a ref to a host that was deleted here
            return
        after = values_of(memory, name)
        self.acknowledged.add(result.commit)
        self.written |= after
        self.replaced |= before - after


@pytest.mark.skipif(os.name == "nt", reason="uses SIGKILL")
def test_hosts_converge_and_lose_nothing(seed, hub, tmp_path, monkeypatch):
    hosts = [Host.cloned(hub, tmp_path / f"host{number}") for number in range(5)]
    for host in hosts:
        for number, peer in enumerate(hosts):
            host("remote", "add", f"peer{number}", peer.path)
    simulation = Simulation(seed, hosts, monkeypatch)
    for number in range(140):
        simulation.step(number)
    for host in hosts * 2:
        host("sync")

    assert len({host.main for host in hosts}) == 1
    memory = Memory(hosts[0].path)
    assert memory.validate() == []
    assert simulation.acknowledged <= set(hosts[0].git("rev-list", "main").split())
    present = set().union(*(values_of(memory, name) for name in NAMES))
    assert simulation.written - simulation.replaced - present == set()
    assert len(simulation.written - simulation.replaced) > 10
    for host in hosts:
        host.assert_sound()

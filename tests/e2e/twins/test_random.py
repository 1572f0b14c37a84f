"""Seeded random kernels get the verdict that brute force gives. RANDOM_KERNELS=200 runs a longer campaign."""

import itertools
import os
import random
from collections import defaultdict
from dataclasses import dataclass

import pytest

SEEDS = range(int(os.environ.get("RANDOM_KERNELS", "2")))
GROUP = 8
ITEMS = 16


@pytest.fixture(autouse=True)
def one_build_for_each_twin(monkeypatch):
    """Otherwise PoCL compiles a kernel again for the launch's local size."""
    monkeypatch.setenv("POCL_WORK_GROUP_SPECIALIZATION", "0")


def random_index(choose, depth=2):
    """Text that means the same in OpenCL C and in Python. `data` is a ramp of 64."""
    if depth == 0:
        return choose.choice(["i", "lane", "k", str(choose.randrange(8))])
    left, right = random_index(choose, depth - 1), random_index(choose, depth - 1)
    forms = ["({} + {})", "({} * 2 + {})", "({} ^ {})", "min({}, {})", "({} % 5 + {})", "(data[{} & 63] + {})"]
    return choose.choice(forms).format(left, right)


@dataclass
class Statement:
    """One line of a kernel, with one access to `p`."""

    template: str
    index: str
    guard: str
    rounds: int
    width: int

    @staticmethod
    def random(choose):
        template, width = choose.choice(
            [
                ("sum += p[{}];", 1),
                ("sum += *(p + {});", 1),
                ("sum += vload4(0, p + {}).w;", 4),
                ("p[{}] = 1;", 1),
                ("vstore2((int2)(1), 0, p + {});", 2),
                ("atomic_inc(&p[{}]);", 1),
            ]
        )
        index = choose.choice(["k", random_index(choose), random_index(choose)])
        return Statement(
            template, index, f"{random_index(choose, 1)} > {choose.randrange(9)}", choose.randrange(1, 40), width
        )

    def text(self):
        loop = f"for (int k = lane; k < data[{self.rounds}]; k++)"
        return f"  {loop} if ({self.guard}) {self.template.format(self.index)}"

    def reach(self):
        """How many elements it needs."""
        names = [
            {"i": i, "lane": i % GROUP, "k": k, "data": range(64)}
            for i in range(ITEMS)
            for k in range(i % GROUP, self.rounds)
        ]
        return max((eval(self.index, each) + self.width for each in names if eval(self.guard, each)), default=0)


@pytest.mark.parametrize("seed", SEEDS)
def test_proofs_twins_and_brute_force_agree_on_overruns(kernels, tmp_path, seed):
    choose = random.Random(seed)
    statements = [Statement.random(choose) for _ in range(10)]
    start = [
        "__kernel void k(__global int* out, __global int* p, __global const int* data) {",
        "  int i = get_global_id(0), lane = get_local_id(0), sum = 0;",
    ]
    source = tmp_path / "random.cl"
    source.write_text("\n".join([*start, *(each.text() for each in statements), "  out[i] = sum;", "}"]))
    reaches = {line: each.reach() for line, each in enumerate(statements, len(start) + 1)}

    for size in (max(reaches.values()), max(reaches.values()) - 1, sorted(reaches.values())[5]):
        launch = f"k {ITEMS} {GROUP} zeros:{ITEMS} zeros:{size} ramp:64"
        expected = {line for line, reach in reaches.items() if reach > size}
        for result in (kernels.checked(source, launch), kernels.on_device(source, launch)):
            assert {finding.kernel.line for finding in result.errors} == expected
            assert result.summary.launches.unchecked == 0


@dataclass
class Phase:
    """Each work-item touches a part of an int of its own, so a phase has no race by itself."""

    array: str
    writes: bool
    width: int
    part: int
    factor: int
    shift: int

    @staticmethod
    def random(choose):
        width = choose.choice([1, 2, 4])
        array, writes = choose.choice(["tile", "mine"]), choose.random() < 0.6
        return Phase(array, writes, width, choose.randrange(4 // width), choose.choice([1, 3, 5]), choose.randrange(3))

    def text(self):
        space = "__local" if self.array == "tile" else "__global"
        kind = {1: "uchar", 2: "ushort", 4: "uint"}[self.width]
        place = f"(({space} {kind}*)({self.array} + (lane * {self.factor} + {self.shift}) % {GROUP}))[{self.part}]"
        return f"  {place} = get_global_id(0);" if self.writes else f"  sum += {place};"

    def bytes_of(self, lane):
        first = 4 * ((lane * self.factor + self.shift) % GROUP) + self.part * self.width
        return range(first, first + self.width)


def has_race(phases, dropped, groups_overlap):
    """`dropped` is the phase that has no barrier behind it."""
    accesses = defaultdict(list)
    for (number, phase), item in itertools.product(enumerate(phases), range(ITEMS)):
        group, epoch = item // GROUP, number - (number > dropped)
        owner = 0 if phase.array == "mine" and groups_overlap else group
        for byte in phase.bytes_of(item % GROUP):
            accesses[phase.array, owner, byte].append((item, group, epoch, phase.writes))
    return any(
        item != other and (writes or other_writes) and (group != other_group or epoch == other_epoch)
        for each in accesses.values()
        for (item, group, epoch, writes), (other, other_group, other_epoch, other_writes) in itertools.combinations(
            each, 2
        )
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_races_are_those_that_brute_force_finds(kernels, tmp_path, seed):
    choose = random.Random(seed)
    phases = [Phase("tile", True, 4, 0, 1, 0), *(Phase.random(choose) for _ in range(5))]
    lines = [
        "__kernel void k(__global int* out, __global int* shared, int dropped, int spacing) {",
        f"  __local int tile[{GROUP}];",
        "  __global int* mine = shared + spacing * get_group_id(0);",
        "  int lane = get_local_id(0), sum = 0;",
    ]
    for number, phase in enumerate(phases):
        lines += [phase.text(), f"  barrier(dropped == {number} ? 0 : CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"]
    source = tmp_path / "random.cl"
    source.write_text("\n".join([*lines, "  out[get_global_id(0)] = sum;", "}"]))

    intact = len(phases)
    for dropped, spacing in [(intact, 0), *((number, GROUP) for number in (0, 1, 2, 3, 4, intact))]:
        launch = f"k {ITEMS} {GROUP} zeros:{ITEMS} zeros:{ITEMS} int:{dropped} int:{spacing}"
        result = kernels.checked(source, launch, mode="deep")
        expected = {"data-race"} if has_race(phases, dropped, spacing == 0) else set()
        assert {finding.id for finding in result.errors} == expected, launch

"""Writes a correct kernel for each seed: free of races, of bad accesses and of barriers that diverge.

The text is OpenCL C, and with the macros of run_on_host.c it is also C. launch.h describes the arguments.
"""

import random
from dataclasses import dataclass, replace

PARAMETERS = (
    "__global uint* out, __global uchar* flags, __global uint* totals, "
    "__global const uint* in, __global const uint* slots, uint count, uint n"
)
HELPER_PARAMETERS = f"{PARAMETERS}, __local uint* tile, uint a, uint b"
HELPER_ARGUMENTS = "out, flags, totals, in, slots, count, n, tile"
IDS = "uint i = get_global_id(0), lane = get_local_id(0), group = get_group_id(0); uint own[4] = {a, b, i, 7};"
BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"


@dataclass(frozen=True)
class Place:
    """Says what a statement may do where it stands."""

    depth: int
    exit: str  # the function's return statement
    item_jumps: tuple[str, ...]  # A work-item may take these alone, since it misses no barrier by them.
    group_jumps: tuple[str, ...]  # The whole group may take these.
    counters: tuple[str, ...] = ()
    tile_is_written: bool = False
    tile_may_be_in_use: bool = False

    def inner(self, **changes):
        return replace(self, depth=self.depth - 1, **changes)


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.name = f"k{seed}"
        self.functions = []
        self.names_used = 0

    def fresh(self, stem):
        self.names_used += 1
        return f"{stem}{self.names_used}"

    def pick(self, *makers):
        return self.random.choice(makers)()

    def value(self, place, depth=1):
        if depth == 0:
            leaves = ["a", "b", "i", "lane", "in[i]", f"{self.random.randrange(9)}u", *place.counters]
            return self.random.choice(leaves + ["tile[(lane + 3) % 8]", "tile[0]"] * place.tile_is_written)
        forms = [
            "{x}",
            "({x} + {y})",
            "({x} * 5 ^ {y})",
            "({x} / ({y} | 1))",
            "in[{x} & 63]",
            "in[slots[i]]",
            "own[{x} & 3]",
            "vload2(0, in + ({x} & 31)).y",
            "({x} & 1 ? in[{y} & 63] : a)",
            "({x} & 2 ? in : slots)[i]",
        ]
        return self.random.choice(forms).format(x=self.value(place, depth - 1), y=self.value(place, depth - 1))

    def item_condition(self, place):
        forms = ["(in[i] >> {bit} & 1)", "({x} + lane) % 3 == 1", "in[i] < {x}", "(lane & 1) && (in[{x} & 63] & 4)"]
        return self.random.choice(forms).format(x=self.value(place), bit=self.random.randrange(8))

    def group_condition(self):
        """Some of these only turn out to be the same for the whole group when the kernel runs."""
        forms = ["i < count", "slots[i] < count", "n > 1", "n > 5", "group != 1", "(in[group] & 3) != 0"]
        return self.random.choice(forms)

    def assignment(self, place):
        forms = [
            "a += {x};",
            "b ^= {x};",
            "own[{x} & 3] = {y};",
            "out[slots[i] * 8 + ({x} & 7)] = {y};",
            "out[slots[i] * 8 + 1] = 1;",
            "out[slots[i] * 8 + 1] = 2;",
            "out[slots[i] * 8 + 2] += {x};",
            "flags[i] = {x};",
            "flags[i]++;",
            "atomic_add(&totals[{x} & 7], {y});",
        ]
        return self.random.choice(forms).format(x=self.value(place), y=self.value(place))

    def loop(self, place, trips, jumps_of_body, make_body):
        counter = self.fresh("k")
        body = make_body(place.inner(counters=(*place.counters, counter), **jumps_of_body))
        forms = [
            "for (uint {k} = 0; {k} < {trips}; {k}++) {{\n{body}\n}}",
            "{{ uint {k} = 0; while ({k}++ < {trips}) {{\n{body}\n}} }}",
            "{{ uint {k} = 0; do {{\n{body}\n}} while (++{k} < {trips}); }}",
            "for (uint {k} = 0;; {k}++) {{\nif ({k} >= {trips}) break;\n{body}\n}}",
        ]
        return self.random.choice(forms).format(k=counter, trips=trips, body=body)

    def call(self, place, make_body):
        name = self.fresh(f"{self.name}_helper")
        start = Place(
            depth=place.depth - 1,
            exit="return a + own[1];",
            item_jumps=("return a + own[1];", "return b;"),
            group_jumps=("return b;",),
            tile_is_written=place.tile_is_written,
            tile_may_be_in_use=place.tile_may_be_in_use,
        )
        body = make_body(start)
        self.functions.append(f"uint {name}({HELPER_PARAMETERS}) {{\n{IDS}\n{body}\nreturn a ^ b;\n}}")
        return f"a = {name}({HELPER_ARGUMENTS}, a, {self.value(place)});"

    # These statements hold no barrier.

    def item_block(self, place):
        return "\n".join(self.item_statement(place) for _ in range(self.random.choice([1, 1, 2])))

    def item_statement(self, place):
        if place.depth <= 0:
            return self.assignment(place)

        def arm():
            return f"{{\n{self.item_block(place.inner())}\n}}"

        def jump():
            if not place.item_jumps:
                return self.assignment(place)
            before = self.random.choice(["", self.assignment(place)])
            return f"if ({self.item_condition(place)}) {{ {before} {self.random.choice(place.item_jumps)} }}"

        def loop():
            returns = tuple(each for each in place.item_jumps if each.startswith("return"))
            trips = self.random.choice(["n", "(in[i] & 3)", "2"])
            return self.loop(place, trips, {"item_jumps": (*returns, "break;", "continue;")}, self.item_block)

        def if_else():
            return f"if ({self.item_condition(place)}) {arm()} else {arm()}"

        return self.pick(
            lambda: self.assignment(place),
            lambda: f"if ({self.item_condition(place)}) {arm()}",
            lambda: (
                f"switch (in[i] % 3) {{\ncase 0: {self.assignment(place)} break;\ncase 1: {arm()}\ndefault: b++;\n}}"
            ),
            lambda: self.call(place, self.item_block),
            if_else,
            if_else,
            jump,
            jump,
            loop,
        )

    # The whole group runs these statements, which hold barriers.

    def group_block(self, place):
        statements = []
        for is_last in self.random.choice([[True], [True], [False, True]]):
            if self.random.random() < 0.4:
                statements.append(self.item_statement(replace(place, item_jumps=(), depth=1)))
            if self.random.random() < 0.25:
                statements.append(self.group_jump(place))
            statement, writes_tile = self.group_statement(place if is_last else replace(place, item_jumps=()))
            statements.append(statement)
            place = replace(place, tile_is_written=place.tile_is_written or writes_tile, tile_may_be_in_use=True)
        if self.random.random() < 0.8:
            statements.append(self.item_block(replace(place, depth=2)))
        return "\n".join(statements)

    def group_jump(self, place):
        jump = self.random.choice(place.group_jumps)
        before = self.random.choice(["", self.item_block(replace(place, item_jumps=(jump,), depth=1))])
        return f"if (!({self.group_condition()})) {{\n{before}\n{jump}\n}}"

    def group_statement(self, place):
        """Also says whether the statement is sure to write the whole tile."""
        if place.depth <= 0 or self.random.random() < 0.2:
            wait = BARRIER if place.tile_may_be_in_use else ""
            value = self.value(replace(place, tile_is_written=False))
            return f"{wait} tile[lane] = {value}; {BARRIER}", True

        def arm():
            return f"{{\n{self.group_block(place.inner())}\n}}"

        def loop():
            jumps = {
                "item_jumps": ("continue;",),
                "group_jumps": (place.exit, "break;", "continue;"),
                "tile_may_be_in_use": True,
            }
            return self.loop(place, self.random.choice(["n", "(in[group] & 3)", "2"]), jumps, self.group_block)

        def guard():
            return f"if ({self.group_condition()}) {arm()}"

        statement = self.pick(
            guard,
            guard,
            lambda: f"{guard()} else {arm()}",
            lambda: f"{guard()} else {{\n{self.item_block(place.inner())}\n}}",
            lambda: self.call(place, self.group_block),
            loop,
        )
        return statement, False

    def program(self):
        place = Place(
            depth=self.random.choice([1, 1, 2]), exit="return;", item_jumps=("return;",), group_jumps=("return;",)
        )
        if self.random.random() < 0.1:
            body = self.item_block(replace(place, depth=3))
        elif self.random.random() < 0.5:
            body = f"if ({self.group_condition()}) {{\n{self.group_block(place.inner())}\n}}"
        else:
            body = self.group_block(place)
        ending = self.random.choice(["", "", "out[slots[i] * 8] = a + b * 3 + own[a & 3];"])
        start = f"LOCAL_ARRAY uint tile[8];\nuint a = in[get_global_id(0)], b = n;\n{IDS}"
        kernel = f"__kernel void {self.name}({PARAMETERS}) {{\n{start}\n{body}\n{ending}\n}}"
        return "\n".join([*self.functions, kernel, ""])


def program_for(seeds):
    """The kernel of seed 7 is called k7, and does not depend on the other seeds."""
    heading = "#ifndef LOCAL_ARRAY\n#define LOCAL_ARRAY __local\n#endif\n"
    return heading + "".join(Generator(seed).program() for seed in seeds)

"""Random CUDA programs whose results are fully defined, and a reducer that keeps them so.

A program is a tree of text templates. Divisors, shift counts and indices are guarded where they are used, NaNs never
reach an integer, threads share memory only between barriers, and barriers stand only where the whole block arrives.
So any statement may be dropped, and any expression replaced by a part of it, without making the program invalid.
"""

import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import folds
import idioms
import operators
from dialect import BLOCK, BLOCKS, INPUTS, PARAMETERS, Dialect

DIALECTS = {"operators": operators.DIALECT, "idioms": idioms.DIALECT, "folds": folds.DIALECT}
MAX_REPEATS = 48  # of one statement, by the loops and calls around it
COMPOUND_REPEATS = 4


@dataclass
class Node:
    """Text with children. The kind is a type for an expression, `s` for a statement, and empty for what must stay."""

    kind: str
    parts: list["str | Node"]

    def __str__(self) -> str:
        return "".join(map(str, self.parts))

    def text(self) -> str:
        """nvcc would read (u(h(x))) + y as a cast to the type of a function."""
        return re.sub(r"\((?=(?:[uwfdh]\(+){2,}\w+\)+ [-+*&] )", "(+", str(self))

    def children(self) -> list["Node"]:
        return [part for part in self.parts if isinstance(part, Node)]


@dataclass(frozen=True)
class Scope:
    variables: dict[str, list[str]]  # by type; these may be assigned
    readable: dict[str, list[str]]
    uniform: list[str]  # of type u, and the same in all threads of the block
    converged: bool  # the whole block runs this together, and no thread may leave alone
    exits: list[str] = field(default_factory=list)  # the jumps that a thread may take by itself
    depth: int = 0
    repeats: int = 1


class Generator:
    def __init__(self, dialect: Dialect, seed: int) -> None:
        self.dialect = dialect
        self.rng = random.Random(seed)
        self.name = f"{dialect.letter}{seed}"
        self.serial = 0
        self.functions: list[tuple[str, bool]] = []  # the template of a call, and whether it needs the whole block
        # Each program leaves out some of the templates, so that the rest meet more often.
        self.statements = self.some(dialect.statements)
        self.collectives = self.some(dialect.collectives)
        self.expressions = {kind: self.some(templates) for kind, templates in dialect.expressions.items()}

    def some(self, templates: list[str]) -> list[str]:
        share = self.rng.choice([0.2, 0.5, 1])
        return [templates[0], *(template for template in templates if self.rng.random() < share)]

    def fresh(self, prefix: str) -> str:
        self.serial += 1
        return f"{prefix}{self.serial}"

    def fill(self, kind: str, template: str, scope: Scope, depth: int, inner: Scope | None = None) -> Node:
        text = re.sub(r"`(.*?)`", lambda match: self.rng.choice(match[1].split("|")), template)
        parts: list[str | Node] = []
        for piece in re.split(rf"([$@][{''.join(self.expressions)}sz]|#)", text):
            if piece == "#":
                parts.append(str(self.rng.randint(1, 9)))
            elif inner and piece in ("$s", "$z"):
                parts += ["\n", self.block(inner if piece == "$s" else replace(inner, exits=[]), 2)]
            elif len(piece) == 2 and piece[0] == "@":
                parts.append(self.rng.choice(scope.variables[piece[1]]))
            elif len(piece) == 2 and piece[0] == "$":
                parts.append(self.expression(piece[1], scope, depth - 1))
            else:
                parts.append(piece)
        return Node(kind, parts)

    def expression(self, kind: str, scope: Scope, depth: int) -> Node:
        if depth > 0 and self.rng.random() < 0.75 or kind == "b" and depth >= 0 and self.rng.random() < 0.8:
            return self.fill(kind, self.rng.choice(self.expressions[kind]), scope, depth)
        leaves = scope.readable if self.rng.random() < 0.8 else self.dialect.literals
        return Node(kind, [self.rng.choice(leaves[kind])])

    def with_counter(self, scope: Scope, counter: str) -> dict[str, list[str]]:
        forms = {kind: [form] * 3 for kind, form in self.dialect.counters.items()}
        forms["u"] = [*["u({})"] * 3, "WORDS[{} + LANE]"]
        return {
            kind: [*names, *(form.format(counter) for form in forms.get(kind, []))]
            for kind, names in scope.readable.items()
        }

    def uniform(self, scope: Scope) -> str:
        return f"({self.rng.choice(scope.uniform)} >> {self.rng.randint(0, 2)} ^ {self.rng.choice(scope.uniform)})"

    def block(self, scope: Scope, most: int = 4) -> Node:
        inner = replace(scope, depth=scope.depth + 1)
        return Node("s", [self.statement(inner) for _ in range(self.rng.randint(1, most))])

    def branch(self, scope: Scope) -> Node:
        if scope.converged and self.rng.random() < 0.4:
            test: str | Node = f"{self.uniform(scope)} & 1"
        else:
            test, scope = self.expression("b", scope, 2), replace(scope, converged=False)
        otherwise = [self.block(scope)] if self.rng.random() < 0.5 else []
        return Node("s", ["if (", test, ") {\n", self.block(scope), "} else {\n", *otherwise, "}\n"])

    def switch(self, scope: Scope) -> Node:
        inner, stride = replace(scope, converged=False), self.rng.choice([1, 1, 7])
        parts: list[str | Node] = ["switch (", self.expression("u", scope, 1), f" % 10 * {stride}) {{\n"]
        labels = [f"case {value * stride}" for value in self.rng.sample(range(10), self.rng.randint(2, 7))]
        labels.insert(self.rng.randint(0, len(labels)), "default")
        for label in labels:
            parts += [
                f"{label}:;\n",
                self.block(replace(inner, depth=scope.depth + 1), 2),
                self.rng.choice(["", "break;", "break;"]),
            ]
        return Node("s", [*parts, "}\n"])

    def loop(self, scope: Scope) -> Node:
        trips, counter = self.rng.randint(2, min(12, MAX_REPEATS // scope.repeats)), self.fresh("i")
        together = scope.converged and self.rng.random() < 0.5
        bound: list[str | Node] = [str(trips)]
        if self.rng.random() < 0.6:
            bound = ["int(", self.uniform(scope) if together else self.expression("u", scope, 1), f" % {trips + 1})"]
        inner = replace(
            scope,
            readable=self.with_counter(scope, counter),
            uniform=[*scope.uniform, f"u({counter})"] if together else scope.uniform,
            converged=together,
            exits=[] if together else [*scope.exits, "break;", "continue;"],
            repeats=scope.repeats * trips,
        )
        pragma = self.rng.choice(
            ["", "", "#pragma unroll\n", "#pragma unroll 1\n", "#pragma unroll 2\n", "#pragma unroll 3\n"]
        )
        before, after, end = self.rng.choice(
            [
                (f"{pragma}for (int {counter} = 0; {counter} < ", f"; {counter}++) {{\n", "}\n"),
                (
                    f"{pragma}for (int {counter} = ",
                    f"; {counter} > 0; {counter} -= {self.rng.randint(1, 2)}) {{\n",
                    "}\n",
                ),
                (f"{{ int {counter} = ", f";\n{pragma}do {{\n", f"}} while (--{counter} > 0); }}\n"),
            ]
        )
        if "<" in before and len(bound) > 1:  # the body may change what the bound is made of
            before, after = f"{pragma}for (int {counter} = 0, end = ", f"; {counter} < end; {counter}++) {{\n"
        return Node("s", [before, *bound, after, self.block(inner), end])

    def tangle(self, scope: Scope) -> Node:
        """Labelled blocks with jumps among them in any direction, which makes loops that have several entries."""
        labels, fuel = [self.fresh("l") for _ in range(self.rng.randint(2, 4))], self.fresh("fuel")
        jumps = [f"if (--{fuel} > 0) goto {label};" for label in labels]
        inner = replace(scope, converged=False, exits=[*scope.exits, *jumps], repeats=scope.repeats * 3)
        parts: list[str | Node] = [f"{{ int {fuel} = 4;\n"]
        for label in labels:
            parts += [self.exit(inner), f"{label}:;\n", self.block(inner, 2)]
        return Node("s", [*parts, self.exit(inner), "}\n"])

    def compound(self, scope: Scope) -> Node:
        """Only its blocks see the counter."""
        template, counter = self.rng.choice(self.dialect.compounds), self.fresh("k")
        readable = self.with_counter(scope, f"int({counter} & 63)") if "KK" in template else scope.readable
        inner = replace(scope, readable=readable, converged=False, repeats=scope.repeats * COMPOUND_REPEATS)
        return self.fill("s", template.replace("KK", counter) + "\n", scope, 2, inner)

    def exit(self, scope: Scope) -> Node:
        return Node("s", ["if (", self.expression("b", scope, 1), f") {{ {self.rng.choice(scope.exits)} }}\n"])

    def statement(self, scope: Scope) -> Node:
        roll, may_nest = self.rng.random(), scope.depth < self.dialect.depth
        if roll < 0.3 and may_nest:
            loops = [self.loop] * 4 + [self.tangle] if scope.repeats * 3 <= MAX_REPEATS else []
            compounds = [self.compound] * 6 if loops and self.dialect.compounds else []
            return self.rng.choice([self.branch] * 4 + [self.switch] + loops + compounds)(scope)
        if roll < 0.38 and scope.exits:
            return self.exit(scope)
        calls = [call for call, needs_block in self.functions if scope.converged or not needs_block]
        templates = self.statements
        if roll > 0.92 and calls and scope.repeats <= 6:
            templates = calls
        elif roll > 0.75 and scope.converged:
            templates = self.collectives
        return self.fill("s", self.rng.choice(templates) + "\n", scope, self.rng.randint(1, 4))

    def start(self, kind: str, seed: str) -> Node:
        offset = self.rng.randrange(INPUTS)
        loaded = self.dialect.variables[kind][1].format(
            *(f"in[({at} + {offset}) % {INPUTS}]" for at in (seed, "count"))
        )
        return Node(kind, [loaded if self.rng.random() < 0.8 else self.rng.choice(self.dialect.literals[kind])])

    def body(self, seed: str, size: int, statements: int, converged: bool, finish: str) -> Node:
        """Declares variables, works on them, and hands their hash to `finish`, so that they are live throughout."""
        dialect = self.dialect
        counts = {kind: size // share + (share > 1) for kind, (share, _) in dialect.variables.items()}
        variables = {kind: [self.fresh(kind) for _ in range(count)] for kind, count in counts.items()}
        parts: list[str | Node] = [
            f"u array[6] = {{{seed}, 1, 2}}; Mixed mixed = {{{seed}, 2, -3, 4, 5}}; w hash = 0;\n{dialect.objects}"
        ]
        hashes = [f"array[{i}]" for i in range(6)] + [f"NEAR[{i}]" for i in range(16)]
        hashes += [f"mixed.{name}" for name in "a c h l v[0] v[1] v[2]".split()] + dialect.object_words
        for kind, names in variables.items():
            for name in names:
                parts.append(Node("s", [f"{kind} {name} = ", self.start(kind, seed), ";\n"]))
                hashes.append(dialect.hashed.get(kind, "{}").format(name))
        uniform = [f"(blockIdx.x % {BLOCKS})", "count", *(f"WORDS[{self.rng.randrange(INPUTS)}]" for _ in range(3))]
        readable = variables | {"u": [*variables["u"], "threadIdx.x", *uniform[:3]]}
        readable |= {"w": [*variables["w"], "big"], "f": [*variables["f"], "scale"]}
        scope = Scope(variables, readable, uniform, converged, [] if converged else ["goto done;"])
        parts += [self.statement(scope) for _ in range(statements)]
        leave = f"{finish.format(self.rng.choice(variables['u']))}; return{'' if 'FINISH' in finish else ' 0'};"
        parts.append(self.block(replace(scope, converged=False, exits=["goto done;", leave])))
        parts += ["done:\n", *(Node("s", [f"hash = hash * 1000003 + {value};\n"]) for value in hashes)]
        return Node("", [*parts, finish.format("hash") + ";\n"])

    def function(self) -> Node:
        name, converged = self.fresh(f"{self.name}_"), self.rng.random() < 0.3
        inlining = self.rng.choice(["", "__noinline__", "__forceinline__"])
        header = (
            f"template <int N> __device__ {inlining} w {name}(const w *in, {PARAMETERS}, u *own, u *common, u x, u &y,"
            " Mixed m) {\n"
        )
        body = self.body("(x + N + m.v[1])", self.rng.choice([2, 3, 12]), self.rng.randint(1, 4), converged, "y += {}")
        call = f"{{ u y = $u; w t = {name}<`1|2`>(in, zero, count, big, scale, own, common, $u, y, mixed);"
        call += " @w += t; @u += y; }"
        self.functions.append((call, converged))
        return Node("", [header, Node("s", [body]), "return m.l + y;\n}\n"])

    def program(self) -> Node:
        functions = [self.function() for _ in range(self.rng.choice(self.dialect.functions))]
        bounds = self.rng.choice(["", "", f"__launch_bounds__({BLOCK}, 16)"])
        header = f'extern "C" __global__ void {bounds} {self.name}(const w *__restrict__ in, w *out, {PARAMETERS}) {{\n'
        shared = f"SHARED own[{BLOCK}], common[{BLOCK}]; OWN = threadIdx.x;\n"
        shared += (
            "for (int k = 0; k < 4; k++) ((uint4 *)NEAR)[k] = make_uint4(k, LANE, count, 7);\n" + self.dialect.start
        )
        size = self.rng.choice(self.dialect.sizes)
        body = self.body(
            f"(threadIdx.x + blockIdx.x % {BLOCKS})", size, self.rng.randint(3, 12), True, "FINISH({} * 3ull + OWN)"
        )
        return Node("", [*functions, header, shared, body, "}\n"])


def generate(dialect: Dialect, seed: int) -> Node:
    """The program needs the dialect's prelude before it."""
    return Generator(dialect, seed).program()


def inputs() -> bytes:
    return random.Random(0).randbytes(8 * INPUTS)


def simplifications(node: Node, literals: dict[str, list[str]]) -> Iterator[list[str | Node]]:
    """Other parts that the node could have, the most drastic first."""
    if node.kind == "s" and node.parts:
        yield []
    if node.kind in literals and len(str(node)) > len(literals[node.kind][1]) + 3:
        yield [literals[node.kind][1]]
    if node.kind and any(isinstance(part, str) for part in node.parts):
        yield from (child.parts for child in node.children() if child.kind == node.kind)


def reduce(dialect: Dialect, program: Node, still_fails: Callable[[], bool]) -> None:
    """Simplifies the program in place for as long as it fails. What no longer compiles must count as not failing."""

    def visit(node: Node) -> None:
        original = node.parts
        for parts in list(simplifications(node, dialect.literals)):
            node.parts = parts
            if still_fails():
                return visit(node)
        node.parts = original
        for child in reversed(node.children()):
            visit(child)

    before = ""
    while before != str(program):
        before = str(program)
        visit(program)

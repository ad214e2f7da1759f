"""macros.py SEED COUNT: prints random macros and uses of them, each use also as a string so that its spacing counts."""

import random
import sys
from collections.abc import Iterable

random.seed(int(sys.argv[1]))
ARITIES: dict[str, int | str | None] = {"A": None, "B": None, "C": None, "F": 1, "G": 1, "H": 2, "V": "...", "W": "..."}


def joined(parts: Iterable[str]) -> str:
    return "".join(random.choice(["", " "] if part[:1] in "(+," else [" "]) + part for part in parts)


def call(depth: int, parameters: list[str] | None) -> str:
    name = random.choice(list(ARITIES))
    arity = ARITIES[name]
    if arity is None or depth > 2:
        return name if arity is None else "k"
    count = random.randint(1, 3) if isinstance(arity, str) else arity
    return name + random.choice(["(", " ("]) + ",".join(text(depth + 1, parameters) for _ in range(count)) + ")"


def piece(depth: int, parameters: list[str] | None) -> str:
    roll = random.random()
    if roll < 0.35:
        return call(depth, parameters)
    if parameters and roll < 0.65:
        return random.choice([*parameters, *parameters, "#" + parameters[0]])
    if parameters and roll < 0.72 and depth == 0 and "__VA_ARGS__" in parameters:
        return f"__VA_OPT__({text(1, parameters)})"
    if roll < 0.8:
        return f"{random.choice('ABk')} ## {random.choice('1z')}" if parameters is not None else "k"
    return random.choice(["+", "1", "'c'", '"s\\n"', "(k)", "F", "V"])


def text(depth: int, parameters: list[str] | None) -> str:
    return joined(piece(depth, parameters) for _ in range(random.randint(0, 3)))


print("#define TEXT(...) #__VA_ARGS__\n#define SHOW(...) TEXT(__VA_ARGS__)")
for _ in range(int(sys.argv[2])):
    for macro, kind in ARITIES.items():
        heading, names = {None: ("", []), 1: ("(x...)", ["x"]), 2: ("(x, y...)", ["x", "y"])}.get(
            kind, ("(x, ...)", ["x", "__VA_ARGS__"])
        )
        print(f"#undef {macro}\n#define {macro}{heading} {text(0, names)}")
    use = text(0, None)
    print(f"{use} ; SHOW({use}) ;")

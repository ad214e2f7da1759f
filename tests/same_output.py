"""Compares standard input with a file, word by word. Floats may differ by contraction, or in the last digit."""

import math
import re
import sys

FLOAT = re.compile(r"-?\d+\.\d*(?:e[-+]?\d+)?|-?\d+e[-+]\d+")


def same_word(got: str, wanted: str) -> bool:
    if got == wanted:
        return True
    if not (FLOAT.fullmatch(got) and FLOAT.fullmatch(wanted)):
        return False
    digits, _, exponent = wanted.partition("e")
    last_place = 10.0 ** (int(exponent or 0) - len(digits.partition(".")[2]))
    return math.isclose(float(got), float(wanted), rel_tol=1e-6, abs_tol=1.01 * last_place)


def same_output(got: str, wanted: str) -> bool:
    got_words, wanted_words = (re.split(r"[\s,=]+", text.strip()) for text in (got, wanted))
    return len(got_words) == len(wanted_words) and all(map(same_word, got_words, wanted_words))


def main() -> None:
    got = sys.stdin.read()
    with open(sys.argv[1], encoding="utf-8") as file:
        wanted = file.read()
    if not same_output(got, wanted):
        sys.exit(f"got:\n{got}\nexpected:\n{wanted}")


if __name__ == "__main__":
    main()

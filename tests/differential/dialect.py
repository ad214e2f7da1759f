"""What a generated program is made of, and how its kernel is launched."""

from dataclasses import dataclass, field

BLOCK = 96  # three warps
BLOCKS = 2  # further blocks repeat the work of these, and add their results to the same words
COPIES = 1585  # of those blocks, at most: enough to fill a GPU, and odd, so that their sum loses nothing
INPUTS = 256
ARGUMENTS = ["u32:0", "u32:5", "u64:0x123456789abcdef", "f32:1.75"]
PARAMETERS = "u zero, u count, w big, f scale"


@dataclass(frozen=True)
class Dialect:
    """Templates of text. Each type has a letter: $u is an expression of type u, and @u a variable of that type.

    # is a number from 1 to 9, and `x|y` one of the choices. No expression has side effects. A compound also holds
    blocks: $s, or $z if no jump may leave it. Its counter is KK, and it runs a block at most four times.
    """

    letter: str  # with the seed, the name of a kernel
    options: list[str]  # of the compiler, without which the results are not defined
    prelude: str
    expressions: dict[str, list[str]]  # by type
    literals: dict[str, list[str]]
    variables: dict[str, tuple[int, str]]  # one for so many of type u, and its start: {0} varies by thread, {1} not
    statements: list[str]
    collectives: list[str]  # statements that the whole block runs together
    compounds: list[str] = field(default_factory=list)
    hashed: dict[str, str] = field(default_factory=dict)  # how a variable becomes an integer, if it is not one
    counters: dict[str, str] = field(default_factory=dict)  # a loop's counter as a value of types other than u
    sizes: tuple[int, ...] = (2, 3, 4, 6, 10, 24, 60, 110)  # choices of a kernel's number of variables of type u
    functions: tuple[int, ...] = (0, 0, 1, 2)  # and of its number of functions
    depth: int = 4  # of nested blocks, at most
    start: str = ""  # of a kernel
    objects: str = ""  # declared in each function
    object_words: list[str] = field(default_factory=list)  # and hashed at its end

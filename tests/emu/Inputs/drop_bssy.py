"""Damages a cubin in place: the last BSSY of its one kernel becomes a NOP.

drop_bssy.py FILE.cubin
"""

import struct
import sys
from pathlib import Path

BSSY, NOP, EXECUTABLE = 0x945, 0x7918, 4

path = Path(sys.argv[1])
image = bytearray(path.read_bytes())
(table,), (count,) = struct.unpack_from("<Q", image, 40), struct.unpack_from("<H", image, 60)
sections = struct.iter_unpack("<8xQ8xQQ24x", image[table : table + 64 * count])
((start, size),) = [(start, size) for flags, start, size in sections if flags & EXECUTABLE]
last = max(at for at in range(start, start + size, 16) if struct.unpack_from("<H", image, at)[0] & 0xFFF == BSSY)
struct.pack_into("<Q", image, last, NOP)
path.write_bytes(image)

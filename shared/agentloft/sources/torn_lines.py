"""Finding the whole records at the end of a line that holds more than one."""

import re
from itertools import islice

from agentloft.sources.records import MOST_VALUES, parse_record

# Read backwards, a quote comes before the backslashes that may escape it.
_MARKS = re.compile(rb'"\\*|[{}]')


def split_torn(line: bytes) -> tuple[bytes, list[bytes]]:
    """What is broken, and the records after it in their order. Only a line's end shows what is inside a string."""
    line = line.rstrip()
    records, end, depth, in_string = [], len(line), 0, False
    for mark in islice(_MARKS.finditer(line[::-1]), MOST_VALUES) if line.endswith(b"}") else ():
        if mark[0].startswith(b'"'):
            in_string ^= len(mark[0]) % 2 == 1
        elif not in_string and (depth := depth + (1 if mark[0] == b"}" else -1)) <= 0:
            start = len(line) - mark.end()
            if (start, end) == (0, len(line)) or parse_record(record := line[start:end]) is None:
                break
            records.append(record)
            end = start
    return line[:end], records[::-1]

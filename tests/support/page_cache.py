"""Files as they are long after they were written: on the disk alone."""

import os


def drop_from_page_cache(paths):
    for path in paths:
        with path.open("rb") as file:
            os.fdatasync(file)  # a page that is not written yet would stay
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

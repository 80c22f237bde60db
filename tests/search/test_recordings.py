"""Search on what the real agents wrote."""

import sys

from agentloft.search.texts import searchables
from agentloft.transcripts.transcript import Transcript
from tests.search.library import hits
from tests.sources.test_recordings import each_recording


def ends_of_texts(searcher):
    """Each with the session and the key of its entry."""
    for log in searcher.logs.values():
        with Transcript(searcher.finder.sources[log.source], log) as transcript:
            for entry in searchables(transcript.after(0, sys.maxsize).items):
                for text in map(str.strip, entry.texts):
                    yield from ((end, log.id, f"{entry.offset}.{entry.number}") for end in (text[:40], text[-40:]))


@each_recording
def test_every_entry_is_found_while_the_index_grows_with_the_logs(scratch, home, library, source, folder):
    def all_hits():
        searcher = library.searcher()
        found = {each: hits(searcher, each[0], session=each[1]) for each in set(ends_of_texts(searcher))}
        assert [each for each in found if each[2] not in (hit.key for _, hit in found[each])] == []
        return found

    scratch.copy_in(folder)
    from_the_logs = all_hits()
    logs = {path: path.read_bytes() for path in home.rglob("*.jsonl")}
    for path, content in logs.items():
        path.write_bytes(content[: len(content) * 3 // 4])
    library.update()
    for path, content in logs.items():
        path.write_bytes(content)
    assert all_hits() == from_the_logs
    library.update()
    assert all_hits() == from_the_logs

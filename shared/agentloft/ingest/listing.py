"""Finding the logs of all sources, and naming what stood in the way."""

from collections.abc import Iterable

from agentloft.core.user_messages import Message, message, message_of, sentences
from agentloft.sources.logs import Complaint, Log, UnreadableLogError, faults_named
from agentloft.sources.source import Source, log_files_of


def find_logs(sources: Iterable[Source]) -> tuple[list[Log], list[Message]]:
    """Every log there is, and what stood in the way."""
    problems = list[UnreadableLogError]()
    logs = {
        log.location: log
        for source in sources
        for log in logs_in(source, log_files_of(source, problems.append), problems.append)
    }
    return list(logs.values()), distinct(map(message_of, problems))


def logs_in(source: Source, paths: Iterable[str], unreadable: Complaint) -> list[Log]:
    logs = []
    for path in paths:
        try:
            with faults_named(path):
                logs += source.logs_at(path)
        except UnreadableLogError as error:
            unreadable(error)
    return logs


def distinct(problems: Iterable[Message]) -> list[Message]:
    return sorted({problem.text: problem for problem in problems}.values(), key=str)


def first_problem(problems: Iterable[Message]) -> Message | None:
    """One path's problem, and how many more there are."""
    if not (ordered := distinct(problems)):
        return None
    others = message("log.others", "Other paths with problems: {count}.", count=f"{len(ordered) - 1:,}")
    return sentences(ordered[0], others if ordered[1:] else None)

"""A whole source in one file, for an agent that does not exist. It has only the parts that are required."""

from agentloft.core.calls import Call, short_hash
from agentloft.core.clock import parse_time
from agentloft.sources.events import EventReader, Facts, Prompt, Reply, TurnEnded
from agentloft.sources.logs import file_log
from agentloft.sources.records import parse_record
from agentloft.sources.source import Source
from agentloft.sources.usage import Memory, UsageReader

MODEL = "claude-haiku-4-5"


class ToyEvents(EventReader):
    landmarks = ()

    def events(self, record):
        if "asked" in record:
            yield Facts(folder=record["folder"], model=MODEL)
            yield Prompt(record["asked"])
        else:
            yield Reply(record["answered"])
            yield TurnEnded("done")


class ToyUsage(UsageReader):
    memory_type = Memory

    def count(self, line):
        if "tokens" in (record := parse_record(line) or {}):
            at = parse_time(record["timestamp"])
            self.add(
                Call(short_hash(f"toy {self.log.name} {at}"), round(at * 1000), MODEL, "", 0, record["tokens"], 0, 0)
            )


class Toy(Source):
    name = "toy"
    title = "Toy Agent"
    badge = "Toy"
    home_folder = ".toy"
    folder_variable = "PLAYROOM"
    log_subfolders = ("chats",)

    def is_log(self, path):
        return path.endswith(".chat")

    def logs_at(self, path):
        return file_log(self.name, path.rpartition("/")[2].removesuffix(".chat"), path)

    def usage_reader(self, log, memory):
        return ToyUsage(ToyEvents(log), memory)

    def event_reader(self, log):
        return ToyEvents(log)

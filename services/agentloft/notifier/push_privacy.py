"""All that a push tells is chosen here, because a push service can read it. There are three forms.

general     what happened, and the agent's title or else its source, its project, branch, account and machine
detailed    with `notify_details`: the whole notice, which may quote a prompt, command, question, reply or error
hidden      for a hidden project: what happened, the source and the machine

Of a remote's agent, what either machine hides is left out.
"""

import msgspec

from agentloft.core.config import settings_for_sending
from agentloft.core.errors import SettingError
from agentloft.core.hidden_projects import HiddenProjects
from agentloft.core.model import Activity, Agent, HiddenPart, Request
from agentloft.core.notice_texts import Notice, budget_title
from agentloft.core.notices import Standing
from agentloft.core.remotes import split_id
from agentloft.core.settings import Settings
from agentloft.core.system.paths import Paths
from agentloft.lan.privacy import hidden_part, mentions_hidden


class PushPrivacy:
    def __init__(self, paths: Paths) -> None:
        """Reads the settings as they are now. While they are in doubt, any project may be a hidden one."""
        try:
            settings, self._is_in_doubt = settings_for_sending(paths), False
        except SettingError:
            settings, self._is_in_doubt = Settings(), True
        self._has_details, self._hidden = settings.notify_details, HiddenProjects(settings.hidden_projects)

    def of_agent(self, standing: Standing) -> Notice:
        agent, origin = standing.agent, standing.origin
        source = agent.source or "An agent"
        # Built anew, so that a field which is added later stays out until it is named here.
        told = Agent(
            id=agent.id,
            label=agent.label if origin.is_peer else origin.titles.get(source, source),
            status=agent.status,
            reason=agent.reason,
            resets_at=agent.resets_at,
            request=agent.request and Request(agent.request.id, agent.request.kind, agent.request.tool),
            activity=agent.activity and Activity(agent.activity.kind),
        )
        if "project" not in (hidden := self._hidden_parts(agent)):
            told.project, told.branch, told.account = agent.project, agent.branch, agent.account
            if agent.named and "label" not in hidden:
                told.label = agent.label
            if self._has_details and hidden == {"nothing"}:
                told = agent
        return standing._replace(agent=told).notice()

    def of_spending(self, notice: Notice) -> Notice:
        """A budget's project comes without its folders, so it cannot be told from a hidden one."""
        # Nor can its session, whose title may also be the start of a prompt.
        if notice.kind == "budget" and notice.name and (self._hidden or not self._has_details):
            notice = msgspec.structs.replace(notice, title=budget_title(notice.heading, notice.machine), name=None)
        words = f"{notice.title} {notice.message}"
        may_be_hidden = self._hidden and (notice.project or mentions_hidden(self._hidden, words))
        if not (self._is_in_doubt or may_be_hidden):
            return notice
        return msgspec.structs.replace(notice, title=f"agentloft: {notice.machine}", message=notice.heading.text)

    def _hidden_parts(self, agent: Agent) -> set[HiddenPart]:
        here: HiddenPart = "project" if self._is_in_doubt else hidden_part(self._hidden, agent)
        return {here, agent.hidden_part or "project"} if split_id(agent.id)[0] else {here}

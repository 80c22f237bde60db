"""What the services say reaches the page in the user's language."""

import ast
import re

from playwright.sync_api import expect

from agentloft.core.config import change_settings
from tests.deploy.locations import ROOT
from tests.support.loft import free_port


def templates():
    for file in ROOT.glob("s*/agentloft/**/*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "message":
                yield tuple(map(ast.literal_eval, node.args))


def values_in(template):
    return set(re.findall(r"\{(\w+)", template)), re.findall("`.*?`", template)


def test_every_code_has_one_meaning_and_is_translated_with_its_values_and_commands(running, visit):
    english = dict(templates())
    assert set(english.items()) == set(templates())
    page = visit(running).page
    tables = page.evaluate("import('/ui/core/server-messages/index.js').then((module) => module.TRANSLATIONS)")
    languages = page.evaluate("import('/ui/core/i18n.js').then((module) => Object.keys(module.LANGUAGE_NAMES))")
    assert {"en", *tables} == set(languages)
    for table in tables.values():
        assert {code: values_in(text) for code, text in table.items()} == {
            code: values_in(text) for code, text in english.items()
        }


def test_a_refused_setting_shows_what_was_typed(running, visit):
    for locale, expected in ("en-US", "URL, or nothing, not '小明'."), ("zh-CN", "地址，或留空。'小明' 不符合要求。"):
        tab = visit(running, "settings", locale=locale)
        tab.expect_error("422")
        tab("#setting-upstream_url").fill("小明")
        tab("#setting-upstream_url").press("Enter")
        expect(tab("#setting-upstream_url-problem")).to_contain_text(expected)


def test_a_hubs_error_and_a_services_problem_are_translated_and_their_commands_are_code(loft, visit):
    hub = f"http://127.0.0.1:{free_port()}"
    change_settings(loft.paths, {"upstream_url": hub, "upstream_token": "secret"})
    loft.paths.config.write_text(loft.paths.config.read_text() + '"顏色" = 1\n')
    loft.up()
    tab = visit(loft, "cost?ledger=team", locale="zh-TW")
    tab.expect_error("503")
    expect(tab(".view-cost .problem")).to_contain_text(f"無法連線彙總伺服器 {hub}")
    tab.page.goto(f"{loft.url}/#/settings")
    problem = tab("[data-service=gateway] .problem")
    expect(problem).to_contain_text("沒有名為「顏色」的設定。agentloft config 會列出所有設定。")
    expect(problem.locator("code")).to_have_text("agentloft config")
    expect(tab("[data-service=cost-api] .problem")).to_contain_text("問題解決後再推送")


def test_a_message_of_another_version_keeps_its_english(running, visit):
    page = visit(running, locale="zh-CN").page
    say = "(message) => import('/ui/core/server-messages/index.js').then((module) => module.messageText(message))"
    for code in "hub.later", "hub.failed", "constructor", None:
        assert page.evaluate(say, {"text": "As it came.", "code": code, "values": {"url": "x"}}) == "As it came."

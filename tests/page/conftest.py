import contextlib

import pytest

from tests.office.conftest import NO_BANNERS
from tests.office.gateway import gateway
from tests.page.demo import start_demo
from tests.page.visit import DESKTOP, Visit
from tests.support.loft import Loft
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with contextlib.closing(Loft(tmp_path_factory.mktemp("home"))) as loft:
        start_demo(loft)
        yield loft


@pytest.fixture
def running(module_loft):
    """Services that a module's tests share. Each test finds the office empty."""
    eventually(lambda: module_loft.agents() == [])
    return module_loft


@pytest.fixture
def visit(browser):
    """Opens a view in a new browser profile. A console error that the test did not expect fails it."""
    visits = []

    def open_view(loft, view="office", size=DESKTOP, script=None, **options):
        context = browser.new_context(viewport=size, **{"locale": "en-US", "timezone_id": "UTC", **options})
        if script:
            context.add_init_script(script)
        visits.append(Visit(context.new_page(), loft, view))
        return visits[-1]

    yield open_view
    errors = [error for each in visits for error in each.unexpected_errors()]
    for each in visits:
        each.page.context.close()
    assert errors == []


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    """A gateway that shows whatever agents a test makes up."""
    with gateway(tmp_path_factory.mktemp("home")) as server:
        yield server


@pytest.fixture
def show(stage, visit):
    """Opens a view of these agents."""

    def open_with(agents, peers=(), view="list", script="", **options):
        stage.show(agents, peers)
        return visit(stage.loft, view, script=NO_BANNERS + script, **options)

    return open_with

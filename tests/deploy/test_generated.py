from deploy.generate import deploy_files
from tests.deploy.locations import DEPLOY


def test_the_deploy_files_follow_the_tables_of_services_and_sources():
    wanted = deploy_files()
    assert {file: file.read_text() for file in wanted} == wanted, "Run `./just deploy-files`."
    assert set((DEPLOY / "systemd").iterdir()) <= wanted.keys()

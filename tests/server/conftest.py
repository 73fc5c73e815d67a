import shutil

import pytest
from support import ROOT
from support.fake_follow_up import follow_up_cast
from support.serving import serving


@pytest.fixture
def project(provider):
    provider.respond = follow_up_cast()
    shutil.copytree(ROOT / "knowledge", "knowledge")


@pytest.fixture
def api(project):
    with serving() as client:
        yield client

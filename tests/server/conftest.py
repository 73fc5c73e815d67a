import shutil

import pytest
from support import ROOT
from support.fake_roles import competent
from support.serving import serving


@pytest.fixture
def project(provider):
    provider.respond = competent
    shutil.copytree(ROOT / "knowledge", "knowledge")


@pytest.fixture
def api(project):
    with serving() as client:
        yield client

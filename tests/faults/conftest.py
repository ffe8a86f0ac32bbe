import os
from urllib.parse import urlsplit

import pytest
from django.db import connection

from tests.faults.site import Site


@pytest.fixture
def site(transactional_db, settings, tmp_path):
    """For worker processes that share the test's own database and files."""
    name = connection.settings_dict["NAME"]
    url = f"sqlite:///{name}"
    if connection.vendor == "postgresql":
        url = urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{name}").geturl()
    with Site(tmp_path, DATABASE_URL=url) as site:
        site.data.mkdir()
        settings.EVALBENCH_DATA_DIR = site.data
        default = {**settings.STORAGES["default"], "OPTIONS": {"location": site.data / "media"}}
        settings.STORAGES = {**settings.STORAGES, "default": default}
        yield site
    print(site.log.read_text() if site.log.exists() else "")

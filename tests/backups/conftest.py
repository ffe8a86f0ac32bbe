import pytest


@pytest.fixture(autouse=True)
def own_data_folder(settings, tmp_path_factory):
    """A restore writes the secret key there."""
    settings.EVALBENCH_DATA_DIR = tmp_path_factory.mktemp("data")
    settings.EVALBENCH_SECRET_KEY_IS_GIVEN = False

from tests.faults.full_disk import fill_the_data_folder, small_disk
from tests.faults.site import Site


def test_a_full_disk_is_named_damages_nothing_and_passes(tmp_path):
    with small_disk(tmp_path / "data") as disk, Site(tmp_path) as site:
        export = ("export_release", "v1", "--format", "evalbench", "--out", disk / "out")
        [said] = fill_the_data_folder(site, [export], with_features=False)
        assert said.startswith("CommandError: The disk is full.")
        assert not (disk / "out").exists()

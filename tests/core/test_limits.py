import pytest

from edatui.core import limits

GB = 2**30
V2 = "30 25 0:26 {root} {place} rw,nosuid shared:4 - cgroup2 cgroup2 rw\n"
V1 = "40 36 0:36 {root} {place} rw,relatime - cgroup cgroup rw,memory\n"


@pytest.mark.parametrize(
    ("cgroup", "mount", "root", "files"),
    [
        ("0::/job/step", V2, "/", {"job/step/memory.max": "max", "job/memory.max": GB}),
        ("0::/a.scope", V2, "/", {"a.scope/memory.high": GB, "a.scope/memory.max": 2 * GB}),
        ("0::/", V2, "/", {"memory.max": GB, "other/memory.max": 1}),
        (
            "5:cpu:/other\n4:memory:/slurm/job\n0::/other",
            V1,
            "/",
            {
                "memory.limit_in_bytes": 2**63 - 4096,
                "slurm/job/memory.limit_in_bytes": GB,
                "other/memory.limit_in_bytes": 1,
            },
        ),
        ("4:cpu,memory:/docker/id/job", V1, "/docker/id", {"job/memory.limit_in_bytes": GB}),
    ],
)
def test_the_least_limit_of_the_own_cgroup_and_those_above_holds(
    tmp_path, monkeypatch, cgroup, mount, root, files
):
    for name, content in files.items():
        (tmp_path / "the tree" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "the tree" / name).write_text(f"{content}\n")
    (tmp_path / "cgroup").write_text(cgroup + "\n")
    (tmp_path / "mountinfo").write_text(mount.format(root=root, place=tmp_path / r"the\040tree"))
    monkeypatch.setattr(limits, "_PROCESS", tmp_path)
    assert limits.memory_allowance.__wrapped__() == GB // 2

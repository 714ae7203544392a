import pytest

from tests import toys


def test_a_ray_session_that_is_running_is_used_and_left_running(bench, mine, tmp_path):
    ray = pytest.importorskip("ray")
    options = {"model": mine("logits"), "attacks": ["disp-swap"], "defenses": ["none"], "limit": 3}
    ray.init("local", num_cpus=1, include_dashboard=False, _node_ip_address="127.0.0.1")
    try:
        kept = ray.put("mine")
        bench(tmp_path / "run", ray="local", **options)
        assert len(toys.trials_in(tmp_path / "run")) == 3
        assert ray.get(kept) == "mine"
        # This needs the one core, so our worker must have given it back.
        assert ray.get(ray.remote(lambda: 1).remote(), timeout=300) == 1
    finally:
        ray.shutdown()
